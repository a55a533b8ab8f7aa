//===- Tensor.h - Tensors that the runner owns ------------------*- C++ -*-===//

#ifndef INGOT_RUNTIME_TENSOR_H
#define INGOT_RUNTIME_TENSOR_H

#include "ingot/Runtime/Abi.h"

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

namespace mlir::ingot::runtime {

struct ElementType {
  ingot_type code;
  /// As NumPy spells it.
  const char *name;
  /// NumPy's letter for its kind. A type that NumPy lacks goes by its bits, as
  /// an unsigned integer.
  char kind;
  size_t bytes;

  bool isFloat() const { return kind == 'f' || code == INGOT_TYPE_BFLOAT16; }

  /// Returns the type with this `ingot_type`.
  static const ElementType &get(int32_t code);

  /// Returns the type that NumPy means by `kind` and `bytes`, or null.
  static const ElementType *find(char kind, size_t bytes);
};

/// Uninitialised bytes, aligned as an arena must be.
class Buffer {
public:
  explicit Buffer(size_t size = 0);

  /// Takes over a `block` of `size` bytes that `std::free` releases.
  Buffer(void *block, size_t size)
      : bytes(static_cast<char *>(block)), length(size) {}

  char *data() const { return bytes.get(); }
  size_t size() const { return length; }

private:
  struct Free {
    void operator()(char *bytes) const { std::free(bytes); }
  };

  std::unique_ptr<char, Free> bytes;
  size_t length;
};

using Shape = std::vector<int64_t>;

/// Returns, for example, "float32[2, ?]".
std::string describe(const ElementType &type, const Shape &shape);
std::string describe(const ingot_tensor &port);

/// Returns the bytes of a dense tensor. Throws if they overflow.
size_t countBytes(const ElementType &type, const Shape &shape);

/// A dense, row-major tensor.
struct Tensor {
  /// Leaves the elements uninitialised.
  Tensor(const ElementType &type, const Shape &shape)
      : type(&type), shape(shape), buffer(countBytes(type, shape)) {}

  size_t countElements() const { return buffer.size() / type->bytes; }

  /// Returns the element at `index` in row-major order. An integer of 64 bits
  /// may be rounded.
  double getElement(size_t index) const;

  /// The same as text, in which an integer is exact.
  std::string formatElement(size_t index) const;

  /// Sets integers to 0, which is a valid index, and floats to pseudo-random
  /// values between -1 and 1 that follow from `seed`.
  void makeUpElements(uint32_t seed = 1);

  const ElementType *type;
  Shape shape;
  Buffer buffer;
};

} // namespace mlir::ingot::runtime

#endif // INGOT_RUNTIME_TENSOR_H
