//===- DotProducts.h - Tiles whose steps take groups of terms ---*- C++ -*-===//

#ifndef INGOT_LIB_TILE_DOTPRODUCTS_H
#define INGOT_LIB_TILE_DOTPRODUCTS_H

#include "KernelBuilder.h"

namespace mlir::ingot {

/// Builds the generics that add the products of `box` to `sums`, `plan.group`
/// terms at a time. `inputs` has one access for each read of the head, and then
/// any to prefetch. That of the weights has the strides of a panel whose rows
/// are not interleaved, and `box` starts at the panel's first column.
void addDotProducts(KernelBuilder &b, const Nest &nest, const Tile &box,
                    VectorPlan plan, ArrayRef<Access> inputs, Access sums);

} // namespace mlir::ingot

#endif // INGOT_LIB_TILE_DOTPRODUCTS_H
