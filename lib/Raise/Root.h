//===- Root.h - Replacing the last step of a formula ------------*- C++ -*-===//

#ifndef INGOT_LIB_RAISE_ROOT_H
#define INGOT_LIB_RAISE_ROOT_H

#include "Rows.h"

namespace mlir::ingot {

/// A scalar op of an elementwise generic, at which a formula may end. Each of
/// the `read` methods gives a scalar of the op's type that can be used there.
class Root {
public:
  using RowOpBuilder =
      function_ref<Value(OpBuilder &b, Value input, int64_t axis)>;

  Root(linalg::GenericOp generic, Operation *op) : generic(generic), op(op) {}

  Operation *getOp() const { return op; }
  Location getLoc() const { return op->getLoc(); }
  Term getTerm() const { return Term::of(generic, op->getResult(0)); }

  /// Reads `view`, which has an element for each iteration.
  Value read(const View &view);
  Value read(const Term &term);

  /// Reads the result of an op that `build` applies to the `rows` of `input`.
  Value readRowOp(const Term &input, const Rows &rows, RowOpBuilder build);

private:
  Type getType() const { return op->getResult(0).getType(); }

  linalg::GenericOp generic;
  Operation *op;
};

/// Offers `raise` each float op in the elementwise generics of `scope`, in
/// order. A value that it returns replaces the op, and what becomes dead goes.
void replaceRoots(Operation *scope, function_ref<Value(Root &)> raise);

} // namespace mlir::ingot

#endif // INGOT_LIB_RAISE_ROOT_H
