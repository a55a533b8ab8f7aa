//===- Inflate.cpp - Deflate decompression --------------------------------===//

#include "ingot/Runtime/Inflate.h"

#include "ingot/Runtime/Error.h"

#include <algorithm>
#include <vector>

using namespace mlir::ingot::runtime;

/// The longest match, of 258 bytes, takes at least two bits.
static constexpr uint64_t kMaxDeflateRatio = 258 * 4;

static constexpr unsigned kEndOfBlock = 256;

static void requireOfStream(bool holds, const char *otherwise) {
  if (!holds)
    throw Error(std::string("the compressed data is damaged: ") + otherwise);
}

namespace {
/// Reads the bits of each byte from the lowest.
class BitReader {
public:
  explicit BitReader(std::string_view bytes) : bytes(bytes) {}

  /// Returns the next `count` bits, at most 16, with zeros past the end.
  unsigned peek(unsigned count) {
    for (; held < count && next < bytes.size(); held += 8)
      window |= static_cast<unsigned char>(bytes[next++]) << held;
    return window & ((1U << count) - 1);
  }

  unsigned take(unsigned count) {
    unsigned value = peek(count);
    requireOfStream(count <= held, "it ends early");
    window >>= count;
    held -= count;
    return value;
  }

  void alignToByte() { take(held % 8); }

private:
  std::string_view bytes;
  size_t next = 0;
  unsigned window = 0;
  unsigned held = 0;
};

/// A canonical Huffman code, as a table that the next bits index.
class HuffmanCode {
public:
  /// Takes the bits in each symbol's code, or 0 if it has none.
  explicit HuffmanCode(const std::vector<uint8_t> &lengths)
      : width(*std::max_element(lengths.begin(), lengths.end())),
        table(size_t{1} << width) {
    unsigned code = 0;
    for (unsigned length = 1; length <= width; ++length, code *= 2)
      for (size_t symbol = 0; symbol < lengths.size(); ++symbol)
        if (lengths[symbol] == length)
          define(code++, length, symbol);
  }

  unsigned decode(BitReader &bits) const {
    Entry entry = table[bits.peek(width)];
    requireOfStream(entry.length != 0, "a code has no symbol");
    bits.take(entry.length);
    return entry.symbol;
  }

private:
  struct Entry {
    uint16_t symbol;
    uint16_t length;
  };

  void define(unsigned code, uint16_t length, uint16_t symbol) {
    requireOfStream(code >> length == 0, "it defines too many codes");
    // Unlike numbers, codes are stored from their highest bit.
    size_t index = 0;
    for (unsigned bit = 0; bit < length; ++bit)
      index = index << 1 | (code >> bit & 1);
    for (; index < table.size(); index += size_t{1} << length)
      table[index] = {symbol, length};
  }

  unsigned width;
  std::vector<Entry> table;
};

struct BlockCodes {
  /// Of literal bytes, the end of the block, and the lengths of matches.
  HuffmanCode symbols;
  HuffmanCode distances;
};
} // namespace

static const BlockCodes &getFixedCodes() {
  static const BlockCodes codes = [] {
    std::vector<uint8_t> lengths(144, 8);
    lengths.resize(256, 9);
    lengths.resize(280, 7);
    lengths.resize(288, 8);
    return BlockCodes{HuffmanCode(lengths),
                      HuffmanCode(std::vector<uint8_t>(32, 5))};
  }();
  return codes;
}

static BlockCodes readCodes(BitReader &bits) {
  unsigned symbols = 257 + bits.take(5);
  unsigned total = symbols + 1 + bits.take(5);

  // The lengths of the codes are themselves run-length and Huffman coded.
  constexpr uint8_t kOrder[] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                11, 4,  12, 3, 13, 2, 14, 1, 15};
  std::vector<uint8_t> lengths(std::size(kOrder));
  for (unsigned i = 0, count = 4 + bits.take(4); i < count; ++i)
    lengths[kOrder[i]] = bits.take(3);
  HuffmanCode lengthCode(lengths);

  lengths.clear();
  while (lengths.size() < total) {
    unsigned symbol = lengthCode.decode(bits);
    if (symbol < 16) {
      lengths.push_back(symbol);
    } else if (symbol == 16) {
      requireOfStream(!lengths.empty(), "it repeats a length before the first");
      uint8_t last = lengths.back();
      lengths.insert(lengths.end(), 3 + bits.take(2), last);
    } else {
      unsigned zeros = symbol == 17 ? 3 + bits.take(3) : 11 + bits.take(7);
      lengths.resize(lengths.size() + zeros);
    }
  }
  requireOfStream(lengths.size() == total, "it defines too many codes");
  auto middle = lengths.begin() + symbols;
  return {HuffmanCode({lengths.begin(), middle}),
          HuffmanCode({middle, lengths.end()})};
}

/// Lengths and distances are coded like floats: the low `fractionBits` of
/// `code` follow a leading 1, and the rest say how many more bits to read.
static unsigned readMagnitude(BitReader &bits, unsigned code,
                              unsigned fractionBits) {
  unsigned one = 1U << fractionBits;
  if (code < one)
    return code;
  unsigned extra = code / one - 1;
  return (one + code % one) << extra | bits.take(extra);
}

static void requireRoom(const std::string &out, size_t more, uint64_t size) {
  requireOfStream(more <= size - out.size(), "it is longer than declared");
}

static void inflateStoredBlock(BitReader &bits, std::string &out,
                               uint64_t size) {
  bits.alignToByte();
  unsigned length = bits.take(16);
  requireOfStream((length ^ bits.take(16)) == 0xFFFF,
                  "a block's length fails its check");
  requireRoom(out, length, size);
  for (; length != 0; --length)
    out.push_back(static_cast<char>(bits.take(8)));
}

static void inflateCodedBlock(BitReader &bits, const BlockCodes &codes,
                              std::string &out, uint64_t size) {
  for (unsigned symbol; (symbol = codes.symbols.decode(bits)) != kEndOfBlock;) {
    if (symbol < kEndOfBlock) {
      requireRoom(out, 1, size);
      out.push_back(static_cast<char>(symbol));
      continue;
    }
    requireOfStream(symbol <= 285, "a length is invalid");
    unsigned length =
        symbol == 285 ? 258 : 3 + readMagnitude(bits, symbol - 257, 2);
    unsigned code = codes.distances.decode(bits);
    unsigned distance = 1 + readMagnitude(bits, code, 1);
    requireOfStream(code < 30 && distance <= out.size(),
                    "a distance is invalid");
    requireRoom(out, length, size);
    // A match may overlap the bytes that it makes.
    for (; length != 0; --length)
      out.push_back(out[out.size() - distance]);
  }
}

std::string mlir::ingot::runtime::inflate(std::string_view compressed,
                                          uint64_t size) {
  if (size / kMaxDeflateRatio > compressed.size())
    throw Error("the archive is damaged: " + std::to_string(compressed.size()) +
                " compressed bytes cannot hold " + std::to_string(size));
  std::string out;
  out.reserve(size);
  BitReader bits(compressed);
  for (bool isLast = false; !isLast;) {
    isLast = bits.take(1);
    unsigned kind = bits.take(2);
    requireOfStream(kind != 3, "a block is of no known kind");
    if (kind == 0)
      inflateStoredBlock(bits, out, size);
    else if (kind == 1)
      inflateCodedBlock(bits, getFixedCodes(), out, size);
    else
      inflateCodedBlock(bits, readCodes(bits), out, size);
  }
  requireOfStream(out.size() == size, "it is shorter than declared");
  return out;
}
