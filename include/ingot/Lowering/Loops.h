//===- Loops.h - Loops that carry tensors -----------------------*- C++ -*-===//

#ifndef INGOT_LOWERING_LOOPS_H
#define INGOT_LOWERING_LOOPS_H

#include "ingot/Lowering/TensorBuilder.h"

namespace mlir::ingot::lowering {

using Values = SmallVector<Value>;

/// Builds nested `scf.for` loops over `extents`, around scalar code that takes
/// their indices and the carried values, and returns the next ones. If it only
/// inserts into the carried tensors, the nest is one kernel that works in
/// place.
Values buildScalarLoops(TensorBuilder &b, Scalars extents, ValueRange initial,
                        function_ref<Values(Scalars, ValueRange)> body);

/// Returns the sizes of `shape` as indices, for use inside such loops.
SmallVector<Scalar> getIndices(TensorBuilder &b, ArrayRef<Extent> shape);

/// Returns `tensor` with one element replaced.
Value buildWrite(TensorBuilder &b, Value tensor, Scalars indices,
                 Scalar element);

/// Computes one step of a recurrence from its number and the states. Returns
/// the next states, and then any other outputs.
using Step =
    function_ref<Tensors(TensorBuilder &, const Extent &, ArrayRef<Tensor>)>;

/// Builds a loop of `count` steps, whose states keep their shapes. Returns the
/// last states, and then each other output, stacked along a new first axis.
Tensors buildRecurrence(TensorBuilder &b, const Extent &count,
                        ArrayRef<Tensor> initial, Step step);

/// Builds a loop that replaces the states by what `advance` returns, for as
/// long as `test` gives true. With a `limit` it takes at most so many steps,
/// and `advance` gets the number of each as an i64; otherwise that is null.
Tensors buildWhile(
    TensorBuilder &b, ArrayRef<Tensor> initial, std::optional<Scalar> limit,
    function_ref<Tensor(TensorBuilder &, ArrayRef<Tensor>)> test,
    function_ref<Tensors(TensorBuilder &, Value, ArrayRef<Tensor>)> advance);

/// Returns `value`, which control flow carries, with the sizes of `like`.
Tensor viewLike(TensorBuilder &b, Value value, Tensor like);

/// Builds the branch for either value of `test`, or for its only one if it is
/// constant. Returns the results of the one that is taken.
Tensors buildBranches(TensorBuilder &b, Tensor test,
                      function_ref<Tensors(TensorBuilder &, bool)> buildBranch);

} // namespace mlir::ingot::lowering

#endif // INGOT_LOWERING_LOOPS_H
