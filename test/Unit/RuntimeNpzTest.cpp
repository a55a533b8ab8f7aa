//===- RuntimeNpzTest.cpp - Tests of .npz reading, and of damaged files ---===//

#include "ingot/Runtime/Npz.h"

#include "ingot/Runtime/Error.h"
#include "ingot/Runtime/Inflate.h"
#include "ingot/Runtime/Npy.h"
#include "llvm/ADT/StringExtras.h"
#include "gtest/gtest.h"

#include <random>
#include <sstream>

namespace runtime = mlir::ingot::runtime;
using namespace std::string_literals;

/// What `numpy.savez(file, a=numpy.int16([1, -2]))` writes.
static const std::string kStoredArchive = llvm::fromHex(
    "504b03042d000000000000002100a1738eafffffffffffffffff05001400612e6e707901"
    "00100084000000000000008400000000000000934e554d5059010076007b276465736372"
    "273a20273c6932272c2027666f727472616e5f6f72646572273a2046616c73652c202773"
    "68617065273a2028322c292c207d20202020202020202020202020202020202020202020"
    "202020202020202020202020202020202020202020202020202020202020202020202020"
    "20200a0100feff504b01022d032d000000000000002100a1738eaf840000008400000005"
    "0000000000000000000000800100000000612e6e7079504b050600000000010001003300"
    "0000bb0000000000");

/// From `numpy.savez_compressed`, with `zipfile.ZIP64_LIMIT` at 0. The same `a`
/// has deflate's fixed codes, and `b`, of 160 bytes, has codes of its own.
static const std::string kDeflatedArchive = llvm::fromHex(
    "504b03042d000000080000002100a1738eafffffffffffffffff05001400612e6e707901"
    "001000840000000000000048000000000000009bec17ea1b10c9c850c650ad9e925a9c5c"
    "a46ea5a06e9369a4aea3a09e965f54529498179f5f94920a12774bcc294e058a17672416"
    "a402f91a463a9a3a0ab50a14002e46867fff01504b03042d000000080000002100d932a6"
    "cfffffffffffffffff05001400622e6e70790100100020010000000000009e0000000000"
    "00009d8d310ec2300c45ed78e314d9025207ba307000b62216062654d1200644510a2cc0"
    "29b830cfe50644496cfff76d7fd6db66b35379c83375793894b48ce975af5315d3b12fb7"
    "d25ef67de9b2ebabf63c64f4e1d45e33f5b45eccab5915dff1ef33b1105485638194cba7"
    "16c41f12ba50e8cf0354b09a19d1dd0a26ba0133898f739bbb14264cf2cc1805150a9f2c"
    "de39f6aa6f81c2a86803a8af1f817e01504b01022d032d000000080000002100a1738eaf"
    "ffffffffffffffff050014000000000000000000800100000000612e6e70790100100084"
    "000000000000004800000000000000504b01022d032d000000080000002100d932a6cfff"
    "ffffffffffffff05001c0000000000000000008001ffffffff622e6e7079010018002001"
    "0000000000009e000000000000007f00000000000000504b06062c000000000000002d00"
    "2d0000000000000000000200000000000000020000000000000096000000000000005401"
    "000000000000504b060700000000ea0100000000000001000000504b0506000000000200"
    "020096000000540100000000");

/// Returns the array `name` of `file` as a `.npy` file.
static std::string extract(const std::string &file, const std::string &name) {
  std::istringstream in(file);
  std::ostringstream out;
  writeNpy(runtime::NpzReader(in).read(name), out);
  return out.str();
}

/// Returns why `action` was refused, or nothing.
template <typename Action>
static std::string findRefusal(Action action) {
  try {
    action();
    return "";
  } catch (const runtime::Error &error) {
    return error.what();
  }
}

TEST(Npz, ReadsStoredAndDeflatedArrays) {
  EXPECT_TRUE(extract(kStoredArchive, "a").ends_with("\n\1\0\xFE\xFF"s));
  EXPECT_EQ(extract(kDeflatedArchive, "a"), extract(kStoredArchive, "a"));
  EXPECT_EQ(findRefusal([] { extract(kDeflatedArchive, "c"); }),
            "there is no array 'c'; the archive's arrays are 'a', 'b'");
}

TEST(Npz, RefusesEveryTruncation) {
  for (size_t size = 0; size < kDeflatedArchive.size(); ++size)
    EXPECT_EQ(
        findRefusal([&] { extract(kDeflatedArchive.substr(0, size), "a"); }),
        "the archive is truncated: it does not end with a directory");
}

TEST(Inflate, KeepsToTheDeclaredSize) {
  std::string stored = "\1\3\0\xFC\xFF"s + "abc";
  auto refusalFor = [&](uint64_t size) {
    return findRefusal([&] { runtime::inflate(stored, size); });
  };
  EXPECT_EQ(runtime::inflate(stored, 3), "abc");
  EXPECT_TRUE(refusalFor(2).ends_with("it is longer than declared"));
  EXPECT_TRUE(refusalFor(4).ends_with("it is shorter than declared"));
  EXPECT_TRUE(
      refusalFor(UINT64_MAX).ends_with("cannot hold 18446744073709551615"));
}

static constexpr int kMutants = 3000;

/// Returns `file` with a few faults. The sequence is fixed, and goes on where
/// it stopped, so `--gtest_repeat=N` tries N times as many.
static std::string mutate(std::string file) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed)
  static std::mt19937 random(1);
  const std::string words[] = {"\xFF\xFF\xFF\xFF",
                               "\0\0\0\0"s,
                               "99999999999",
                               "0,",
                               "-",
                               "(",
                               ")",
                               "'",
                               ":",
                               ">",
                               "True"};
  for (int faults = 1 + random() % 3; faults != 0 && !file.empty(); --faults) {
    size_t at = random() % file.size();
    const std::string &word = words[random() % std::size(words)];
    switch (random() % 8) {
    case 0:
      file.erase(at, 1 + random() % 16);
      break;
    case 1:
      file.insert(at, word);
      break;
    case 2:
    case 3:
      file.replace(at, word.size(), word);
      break;
    case 4:
      file[at] = static_cast<char>(random());
      break;
    default:
      file[at] ^= 1 << random() % 8;
    }
  }
  return file;
}

TEST(Mutation, AnArchiveIsRefusedOrGivesTheSameArray) {
  for (auto [archive, name] : {std::pair(kStoredArchive, "a"),
                               {kDeflatedArchive, "a"},
                               {kDeflatedArchive, "b"}}) {
    std::string expected = extract(archive, name);
    int accepted = 0;
    for (int i = 0; i < kMutants; ++i) {
      std::string mutant = mutate(archive);
      accepted += findRefusal([&] {
                    // A fault can change the names, which no checksum covers.
                    std::string found = extract(mutant, name);
                    EXPECT_TRUE(found == expected ||
                                found == extract(kDeflatedArchive,
                                                 *name == 'a' ? "b" : "a"))
                        << llvm::toHex(mutant);
                  }).empty();
    }
    EXPECT_GT(accepted, 0);
    EXPECT_LT(accepted, kMutants);
  }
}

TEST(Mutation, AnArrayIsRefusedOrNoLargerThanItsFile) {
  for (std::string start :
       {"\x93NUMPY\1\0\x40\0"s, "\x93NUMPY\3\0\x40\0\0\0"s}) {
    std::string header =
        "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3, 4)}";
    header.resize(0x40, ' ');
    std::string file = start.append(header).append(48, 'x');
    int accepted = 0;
    for (int i = 0; i < kMutants; ++i) {
      std::string mutant = mutate(file);
      std::istringstream in(mutant);
      accepted += findRefusal([&] {
                    EXPECT_LT(runtime::readNpy(in).buffer.size(), mutant.size())
                        << llvm::toHex(mutant);
                  }).empty();
    }
    EXPECT_GT(accepted, 0);
    EXPECT_LT(accepted, kMutants);
  }
}
