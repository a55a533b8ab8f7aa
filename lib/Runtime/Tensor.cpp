//===- Tensor.cpp - Tensors that the runner owns --------------------------===//

#include "ingot/Runtime/Tensor.h"

#include "ingot/Runtime/Error.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <sstream>

using namespace mlir::ingot::runtime;

static constexpr ElementType kElementTypes[] = {
    {INGOT_TYPE_BOOL, "bool", 'b', 1},
    {INGOT_TYPE_INT8, "int8", 'i', 1},
    {INGOT_TYPE_INT16, "int16", 'i', 2},
    {INGOT_TYPE_INT32, "int32", 'i', 4},
    {INGOT_TYPE_INT64, "int64", 'i', 8},
    {INGOT_TYPE_UINT8, "uint8", 'u', 1},
    {INGOT_TYPE_UINT16, "uint16", 'u', 2},
    {INGOT_TYPE_UINT32, "uint32", 'u', 4},
    {INGOT_TYPE_UINT64, "uint64", 'u', 8},
    {INGOT_TYPE_FLOAT16, "float16", 'f', 2},
    {INGOT_TYPE_BFLOAT16, "bfloat16", 'u', 2},
    {INGOT_TYPE_FLOAT32, "float32", 'f', 4},
    {INGOT_TYPE_FLOAT64, "float64", 'f', 8},
    {INGOT_TYPE_FLOAT8_E4M3FN, "float8_e4m3fn", 'u', 1},
    {INGOT_TYPE_FLOAT8_E5M2, "float8_e5m2", 'u', 1},
};

const ElementType &ElementType::get(int32_t code) {
  for (const ElementType &type : kElementTypes)
    if (type.code == code)
      return type;
  throw Error("unknown element type " + std::to_string(code) +
              "; a newer Ingot compiled this model");
}

const ElementType *ElementType::find(char kind, size_t bytes) {
  for (const ElementType &type : kElementTypes)
    if (type.kind == kind && type.bytes == bytes)
      return &type;
  return nullptr;
}

Buffer::Buffer(size_t size) : length(size) {
  // A model refuses a null pointer, even to an empty tensor.
  void *allocated = nullptr;
  if (posix_memalign(&allocated, INGOT_ARENA_ALIGNMENT,
                     std::max<size_t>(size, 1)) != 0)
    throw Error("cannot allocate " + std::to_string(size) + " bytes");
  bytes.reset(static_cast<char *>(allocated));
}

std::string mlir::ingot::runtime::describe(const ElementType &type,
                                           const Shape &shape) {
  std::string sizes;
  for (int64_t size : shape)
    sizes += (sizes.empty() ? "" : ", ") +
             (size == INGOT_DYNAMIC ? "?" : std::to_string(size));
  return type.name + ("[" + sizes + "]");
}

std::string mlir::ingot::runtime::describe(const ingot_tensor &port) {
  return describe(ElementType::get(port.type),
                  Shape(port.shape, port.shape + port.rank));
}

size_t mlir::ingot::runtime::countBytes(const ElementType &type,
                                        const Shape &shape) {
  if (std::count(shape.begin(), shape.end(), 0) != 0)
    return 0;
  size_t bytes = type.bytes;
  for (int64_t size : shape)
    if (__builtin_mul_overflow(bytes, size, &bytes))
      throw Error(describe(type, shape) + " is too large for memory");
  return bytes;
}

template <typename T>
static T loadAs(const void *address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

static double widenHalf(uint16_t bits) {
  int exponent = bits >> 10 & 0x1F;
  int fraction = bits & 0x3FF;
  double magnitude = std::ldexp(exponent ? fraction + 0x400 : fraction,
                                std::max(exponent, 1) - 25);
  if (exponent == 0x1F)
    magnitude = fraction ? NAN : INFINITY;
  return bits >> 15 ? -magnitude : magnitude;
}

/// Returns the bits of an element, with the sign of an integer extended.
static uint64_t loadBits(const Tensor &tensor, size_t index) {
  size_t bytes = tensor.type->bytes;
  uint64_t bits = 0;
  std::memcpy(&bits, tensor.buffer.data() + index * bytes, bytes);
  size_t spareBits = 64 - 8 * bytes;
  return tensor.type->kind == 'i'
             ? static_cast<int64_t>(bits << spareBits) >> spareBits
             : bits;
}

double Tensor::getElement(size_t index) const {
  uint64_t bits = loadBits(*this, index);
  if (type->code == INGOT_TYPE_BFLOAT16)
    bits <<= 16;
  if (type->code == INGOT_TYPE_FLOAT32 || type->code == INGOT_TYPE_BFLOAT16)
    return loadAs<float>(&bits);
  if (type->code == INGOT_TYPE_FLOAT64)
    return loadAs<double>(&bits);
  if (type->code == INGOT_TYPE_FLOAT16)
    return widenHalf(bits);
  return type->kind == 'i' ? static_cast<double>(static_cast<int64_t>(bits))
                           : static_cast<double>(bits);
}

std::string Tensor::formatElement(size_t index) const {
  std::ostringstream text;
  if (type->isFloat())
    text << getElement(index);
  else if (type->kind == 'i')
    text << static_cast<int64_t>(loadBits(*this, index));
  else
    text << loadBits(*this, index);
  return text.str();
}

void Tensor::makeUpElements(uint32_t seed) {
  uint32_t random = seed;
  for (size_t i = 0, count = countElements(); i < count; ++i) {
    random = random * 1664525 + 1013904223;
    double wide = std::ldexp(static_cast<int32_t>(random), -31);
    auto single = static_cast<float>(wide);
    uint64_t bits = 0;
    if (type->code == INGOT_TYPE_FLOAT64)
      bits = loadAs<uint64_t>(&wide);
    else if (type->code == INGOT_TYPE_FLOAT32)
      bits = loadAs<uint32_t>(&single);
    else if (type->code == INGOT_TYPE_BFLOAT16)
      bits = loadAs<uint32_t>(&single) >> 16;
    else if (type->code == INGOT_TYPE_FLOAT16)
      bits = (random >> 16 & 0x83FF) | 0x3800; // From 0.5 to 1, either sign.
    std::memcpy(buffer.data() + i * type->bytes, &bits, type->bytes);
  }
}
