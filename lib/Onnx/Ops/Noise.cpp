//===- Noise.cpp - Normally distributed numbers ---------------------------===//
//
// A compiled model keeps no state, so each number is a hash of its position.
// Every call draws the same noise, on any number of threads.
//
//===----------------------------------------------------------------------===//

#include "../Scope.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/Support/xxhash.h"

#include <array>
#include <numbers>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

static Scalar shiftDown(Scalar x, int bits) {
  return Scalar::combine(x, bits, "", "", "shrui");
}

/// MurmurHash3's finalizer, a bijection in which each bit affects every other.
static Scalar mixBits(Scalar x) {
  x = (x ^ shiftDown(x, 16)) * 0x85EBCA6BU;
  x = (x ^ shiftDown(x, 13)) * 0xC2B2AE35U;
  return x ^ shiftDown(x, 16);
}

/// Returns a number in (0, 1] with the 24 bits that an f32 holds.
static Scalar drawUniform(Scalar position, uint32_t key, Type type) {
  return (shiftDown(mixBits(mixBits(position) ^ key), 8) + 1).to(type) *
         0x1p-24;
}

static bool isInLoop(TensorBuilder &b) {
  Operation *op = b.getInsertionBlock()->getParentOp();
  return isa_and_present<LoopLikeOpInterface>(op) ||
         (op && op->getParentOfType<LoopLikeOpInterface>());
}

namespace mlir::ingot::from_onnx {

/// Lowers RandomNormal and RandomNormalLike, by the Box-Muller transform.
void lowerRandomNormal(Node &node, TensorBuilder &b) {
  require(!isInLoop(b), "in a loop, each step would draw the same numbers");
  Tensor like = node.is("RandomNormalLike") ? node.input(0) : Tensor();
  require(like || node.find("shape"), "the attribute 'shape' is missing");
  Axes given = node.getInts("shape");
  Shape shape = like ? like.getShape() : Shape(given.begin(), given.end());
  Type element = node.getType("dtype", like ? like.element : b.getF32Type());
  require(isa<FloatType>(element), "expected floats");
  b.checkShape(shape);

  std::array stream{node.getFloat("seed", 0),
                    static_cast<double>(node.getScope().import.loweredNodes)};
  uint64_t keys = llvm::xxh3_64bits(
      ArrayRef(reinterpret_cast<const uint8_t *>(&stream), sizeof stream));
  Type type = getComputeType(element);
  Tensor noise = b.generate(product(shape), element, [&](Scalars at) {
    Scalar position = at[0].to(b.getIntegerType(32, /*isSigned=*/false));
    Scalar radius = drawUniform(position, llvm::Hi_32(keys), type);
    Scalar turn = drawUniform(position, llvm::Lo_32(keys), type);
    Scalar normal = (-2 * radius.apply("log")).apply("sqrt") *
                    (2 * std::numbers::pi * turn).apply("cos");
    return normal * node.getFloat("scale", 1) + node.getFloat("mean", 0);
  });
  node.set(b.reshape(noise, shape));
}

} // namespace mlir::ingot::from_onnx
