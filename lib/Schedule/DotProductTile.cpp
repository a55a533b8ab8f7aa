//===- DotProductTile.cpp - Register tiles of dot products ----------------===//

#include "DotProductTile.h"

#include "ingot/Nest/ByteProduct.h"

using namespace mlir;
using namespace mlir::ingot;

int64_t ingot::chooseGroup(const Nest &nest, int64_t columns,
                           const Target &target) {
  std::optional<ByteProduct> product = ByteProduct::of(nest, columns);
  if (target.dotProduct == DotProduct::None || !product)
    return 1;
  int64_t group = product->getGroup(nest);
  bool saturates = target.dotProduct != DotProduct::Quads;
  return group != kQuad || product->takesQuads(nest, saturates) ? group : 1;
}

RegisterTile ingot::chooseDotProductTile(TileProblem problem, int64_t group,
                                         Target target) {
  problem.lanes = std::clamp<int64_t>(
      llvm::bit_ceil<uint64_t>(problem.columns.estimate()), kFewestDotLanes,
      target.vectorBytes / sizeof(int32_t));
  // Without VNNI the products pass through a register on their way to the sum,
  // and those of bytes meet a vector of ones.
  if (target.dotProduct != DotProduct::Quads)
    target.vectorRegisters -= group == kQuad ? 2 : 1;
  return chooseRegisterTile(problem, target);
}
