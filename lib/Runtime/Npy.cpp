//===- Npy.cpp - NumPy's file format --------------------------------------===//

#include "ingot/Runtime/Npy.h"

#include "ingot/Runtime/Error.h"
#include "ingot/Runtime/LfsPointer.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <istream>
#include <optional>
#include <string_view>

using namespace mlir::ingot::runtime;

static constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// Far above any real header, and low enough to allocate without a thought.
static constexpr uint32_t kMaxNpyHeaderBytes = 1 << 20;

/// As in NumPy.
static constexpr size_t kMaxNpyRank = 64;

static constexpr size_t kNpyAlignment = 64;

namespace {
struct NpyHeader {
  const ElementType *type;
  bool isBigEndian;
  bool isColumnMajor;
  Shape shape;
};
} // namespace

/// Returns the text of the dictionary from the value of `key` onwards.
static std::string_view findValue(std::string_view dictionary,
                                  const std::string &key) {
  size_t at = dictionary.find(key);
  at = dictionary.find(':', at);
  at = dictionary.find_first_not_of(": ", at);
  if (at == std::string_view::npos)
    throw Error("the header has no '" + key + "'");
  return dictionary.substr(at);
}

static Shape parseShape(std::string_view text) {
  size_t close = text.find(')');
  if (text.front() != '(' || close == std::string_view::npos)
    throw Error("the header's shape is not a tuple");
  Shape shape;
  size_t at = 1;
  // Python 2 wrote an L after a long integer.
  while ((at = text.find_first_not_of(", L", at)) < close) {
    if (shape.size() == kMaxNpyRank)
      throw Error("the header's shape has more than " +
                  std::to_string(kMaxNpyRank) + " axes");
    int64_t size = -1;
    at = std::from_chars(&text[at], &text[close], size).ptr - text.data();
    if (size < 0)
      throw Error("the header's shape has an invalid size");
    shape.push_back(size);
  }
  return shape;
}

static NpyHeader parseHeader(std::string_view dictionary) {
  std::string_view value = findValue(dictionary, "descr");
  if (value.front() == '[')
    throw Error("structured arrays are not supported");
  std::string_view descr = value.substr(1, value.find(value.front(), 1) - 1);
  // NumPy saves a type from an extension, such as bfloat16, as raw bytes.
  const ElementType *type = nullptr;
  if (descr.size() == 3)
    type = ElementType::find(descr[1] == 'V' ? 'u' : descr[1], descr[2] - '0');
  if (!type)
    throw Error("the element type '" + std::string(descr.substr(0, 16)) +
                "' is not supported");
  return {type, descr[0] == '>',
          findValue(dictionary, "fortran_order").front() == 'T',
          parseShape(findValue(dictionary, "shape"))};
}

static std::string readUpTo(std::istream &in, size_t count) {
  std::string bytes(count, '\0');
  in.read(bytes.data(), static_cast<std::streamsize>(count));
  bytes.resize(in.gcount());
  return bytes;
}

/// Says what a file is that starts with `start`, and goes on with `in`.
static std::string explainWrongMagic(const std::string &start,
                                     std::istream &in) {
  if (start.empty())
    return "the file is empty";
  if (kNpyMagic.substr(0, start.size()) == start)
    return "the file is truncated within its header";
  if (start.substr(0, 2) == "PK")
    return "an .npz archive must be a regular file, not a pipe";
  if (start + readUpTo(in, kLfsPointerStart.size() - start.size()) ==
      kLfsPointerStart)
    return std::string(kLfsPointerMessage);
  return "this is not an .npy or .npz file";
}

static NpyHeader readHeader(std::istream &in) {
  std::string magic = readUpTo(in, kNpyMagic.size());
  if (magic != kNpyMagic)
    throw Error(explainWrongMagic(magic, in));
  auto readAll = [&](size_t count) {
    std::string bytes = readUpTo(in, count);
    if (bytes.size() != count)
      throw Error("the file is truncated within its header");
    return bytes;
  };
  int version = static_cast<unsigned char>(readAll(2).front());
  if (version < 1 || version > 3)
    throw Error("version " + std::to_string(version) +
                " of the .npy format is not supported");
  std::string lengthBytes = readAll(version == 1 ? 2 : 4);
  uint32_t length = 0;
  std::memcpy(&length, lengthBytes.data(), lengthBytes.size());
  if (length > kMaxNpyHeaderBytes)
    throw Error("the header is too long: " + std::to_string(length) + " bytes");
  return parseHeader(readAll(length));
}

/// Returns `source`, whose first axis is the fastest, in row-major order.
static Tensor toRowMajor(const Tensor &source) {
  Tensor result(*source.type, source.shape);
  size_t bytes = source.type->bytes;
  for (size_t from = 0, count = source.countElements(); from < count; ++from) {
    size_t to = 0;
    size_t rest = from;
    for (int64_t size : source.shape) {
      to = to * size + rest % size;
      rest /= size;
    }
    std::memcpy(result.buffer.data() + to * bytes,
                source.buffer.data() + from * bytes, bytes);
  }
  return result;
}

/// Returns how many bytes `in` has left, unless it is a pipe.
static std::optional<size_t> countBytesLeft(std::istream &in) {
  std::streampos here = in.tellg();
  if (here < 0)
    return std::nullopt;
  std::streampos end = in.seekg(0, std::ios::end).tellg();
  in.seekg(here);
  return end - here;
}

Tensor mlir::ingot::runtime::readNpy(std::istream &in) {
  NpyHeader header = readHeader(in);
  size_t size = countBytes(*header.type, header.shape);
  auto requireData = [&](size_t found) {
    if (found < size)
      throw Error(
          "the file is truncated: " + describe(*header.type, header.shape) +
          " takes " + std::to_string(size) + " bytes, and it has " +
          std::to_string(found));
  };
  // Checked first, so that a wrong header cannot ask for any amount of memory.
  requireData(countBytesLeft(in).value_or(size));
  Tensor tensor(*header.type, header.shape);
  char *data = tensor.buffer.data();
  requireData(in.read(data, static_cast<std::streamsize>(size)).gcount());
  if (header.isBigEndian)
    for (size_t at = 0; at < size; at += header.type->bytes)
      std::reverse(data + at, data + at + header.type->bytes);
  if (header.isColumnMajor)
    return toRowMajor(tensor);
  return tensor;
}

void mlir::ingot::runtime::writeNpy(const Tensor &tensor, std::ostream &out) {
  const ElementType &type = *tensor.type;
  std::string header =
      std::string("{'descr': '") + (type.bytes == 1 ? '|' : '<') + type.kind +
      std::to_string(type.bytes) + "', 'fortran_order': False, 'shape': (";
  for (int64_t size : tensor.shape)
    header += std::to_string(size) + ", ";
  header += ")}";
  // The version, the length and a newline take five more bytes.
  header.append(-(kNpyMagic.size() + header.size() + 5) % kNpyAlignment, ' ');
  header += '\n';
  out << kNpyMagic << '\1' << '\0' << static_cast<char>(header.size())
      << static_cast<char>(header.size() >> 8) << header;
  out.write(tensor.buffer.data(),
            static_cast<std::streamsize>(tensor.buffer.size()));
}
