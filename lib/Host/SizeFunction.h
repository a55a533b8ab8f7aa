//===- SizeFunction.h - Checking and measuring a call -----------*- C++ -*-===//

#ifndef INGOT_LIB_HOST_SIZEFUNCTION_H
#define INGOT_LIB_HOST_SIZEFUNCTION_H

#include "Recomputation.h"
#include "ingot/Runtime/Abi.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::ingot {

/// Builds a function that repeats some of the host function's arithmetic on
/// its dimensions and workers, but fails where that would overflow or divide by
/// zero. Once it has passed, the host function needs no such checks.
///
/// Every value that the methods take belongs to the host function, and depends
/// on those arguments alone.
class SizeFunction {
public:
  SizeFunction(func::FuncOp host, StringRef name);

  /// Makes the function fail with `status` unless `condition` holds.
  void require(Value condition, ingot_status status, StringRef message);

  /// Makes the function fail unless `size` is within the bound.
  void requireAtLeast(Value size, int64_t low);
  void requireAtMost(Value size, int64_t high);

  /// Ends the function, which returns a status and then `sizes`.
  void finish(ValueRange sizes);

  func::FuncOp getFunction() const { return function; }

private:
  func::FuncOp function;
  OpBuilder b;
  Recomputation values;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_SIZEFUNCTION_H
