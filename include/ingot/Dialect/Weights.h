//===- Weights.h - The bytes behind a weight --------------------*- C++ -*-===//

#ifndef INGOT_DIALECT_WEIGHTS_H
#define INGOT_DIALECT_WEIGHTS_H

#include "ingot/Dialect/IngotDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::ingot {

/// Returns the bytes that one element takes in memory: a power of two, so one
/// for i1 and eight for i48.
int64_t getElementBytes(Type element);

/// Returns a weight with the elements of a `dense` or `dense_resource`
/// attribute. They are copied only if MLIR stores them in another form than
/// memory does.
WeightAttr makeWeight(ElementsAttr elements);

/// Returns a weight that owns a copy of `bytes`, its elements in row-major
/// order.
WeightAttr makeWeight(RankedTensorType type, ArrayRef<char> bytes);

/// Returns the bytes of `weight`'s `data`, after checking that they hold every
/// element that it refers to. Reports at `loc`, if given, that they are
/// missing.
FailureOr<ArrayRef<char>> getWeightData(WeightAttr weight,
                                        std::optional<Location> loc);

/// Returns the distance in `data` between neighbours along each axis.
SmallVector<int64_t> getWeightStrides(WeightAttr weight);

/// Returns the bytes that `weight` takes in the output, padding included.
int64_t getPackedBytes(WeightAttr weight);

/// Writes `weight` as kernels read it: `getPackedBytes(weight)` bytes.
LogicalResult writePacked(WeightAttr weight, Location loc, raw_ostream &os);

/// Moves the data of all but the smallest weights of `module` to `os`, and
/// makes them refer to it as the file `fileName`.
LogicalResult externalizeWeights(ModuleOp module, StringRef fileName,
                                 raw_ostream &os);

} // namespace mlir::ingot

#endif // INGOT_DIALECT_WEIGHTS_H
