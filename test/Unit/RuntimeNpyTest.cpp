//===- RuntimeNpyTest.cpp - Tests of .npy reading and writing -------------===//

#include "ingot/Runtime/Npy.h"

#include "ingot/Runtime/Error.h"
#include "gtest/gtest.h"

#include <sstream>

namespace runtime = mlir::ingot::runtime;
using namespace std::string_literals;

static std::string makeNpy(const std::string &descr, const std::string &order,
                           const std::string &shape, const std::string &data,
                           char version = 1) {
  std::string header = "{'descr': " + descr + ", 'fortran_order': " + order +
                       ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) +
         std::string(version == 1 ? 1 : 3, '\0') + header + data;
}

/// Returns the tensor in `file` as text, or why it was refused.
static std::string readAsText(const std::string &file) {
  try {
    std::istringstream in(file);
    runtime::Tensor tensor = runtime::readNpy(in);
    std::string text = describe(*tensor.type, tensor.shape);
    for (size_t i = 0; i < tensor.countElements(); ++i)
      text += " " + tensor.formatElement(i);
    return text;
  } catch (const runtime::Error &error) {
    return "refused: "s + error.what();
  }
}

TEST(Npy, ReadsEveryVersion) {
  for (char version : {1, 2, 3})
    EXPECT_EQ(
        readAsText(makeNpy("'|i1'", "False", "(2,)", "\x01\xFF", version)),
        "int8[2] 1 -1");
}

TEST(Npy, ReadsColumnMajorAndBigEndian) {
  EXPECT_EQ(readAsText(makeNpy("'|u1'", "True", "(2, 3)", "\1\4\2\5\3\6")),
            "uint8[2, 3] 1 2 3 4 5 6");
  EXPECT_EQ(readAsText(makeNpy("'>f2'", "False", "(2,)", "\x3C\0\xC1\0"s)),
            "float16[2] 1 -2.5");
}

TEST(Npy, ReadsScalarAndEmptyTensors) {
  EXPECT_EQ(readAsText(makeNpy("'|b1'", "False", "()", "\1")), "bool[] 1");
  EXPECT_EQ(readAsText(makeNpy("'<f4'", "True", "(3, 0)", "")),
            "float32[3, 0]");
}

TEST(Npy, ReadsWhatItWrites) {
  std::istringstream in(makeNpy("'<i2'", "False", "(1, 2)", "\1\1\xFE\xFF"));
  std::ostringstream out;
  writeNpy(runtime::readNpy(in), out);
  EXPECT_EQ(out.str().size() % 64, 4U);
  EXPECT_EQ(readAsText(out.str()), "int16[1, 2] 257 -2");
}

TEST(Npy, NamesTheFault) {
  EXPECT_EQ(readAsText("1,2,3"), "refused: this is not an .npy or .npz file");
  EXPECT_EQ(readAsText(makeNpy("'<c8'", "False", "()", "")),
            "refused: the element type '<c8' is not supported");
  EXPECT_EQ(readAsText(makeNpy("[('a', '<f4')]", "False", "()", "")),
            "refused: structured arrays are not supported");
  EXPECT_EQ(readAsText(makeNpy("'<f4'", "False", "(-1,)", "")),
            "refused: the header's shape has an invalid size");
  EXPECT_EQ(
      readAsText(makeNpy("'<f8'", "False", "(4294967296, 4294967296)", "")),
      "refused: float64[4294967296, 4294967296] is too large for memory");
  EXPECT_EQ(readAsText(makeNpy("'<f4'", "False", "(2,)", "abc")),
            "refused: the file is truncated: float32[2] takes 8 bytes, and it "
            "has 3");
}

TEST(Npy, RefusesEveryTruncation) {
  std::string file = makeNpy("'<i2'", "False", "(2, 1)", "abcd");
  for (size_t size = 0; size < file.size(); ++size)
    EXPECT_TRUE(readAsText(file.substr(0, size)).starts_with("refused"))
        << size;
}
