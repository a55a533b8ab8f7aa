//===- Sequential.cpp - Running totals and selection ----------------------===//
//
// Each element of these depends on the one before, so they are scalar loops.
//
//===----------------------------------------------------------------------===//

#include "ingot/Lowering/Sequential.h"
#include "../Node.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

static Scalar logAddExp(Scalar lhs, Scalar rhs) {
  Scalar high = maximum(lhs, rhs);
  Scalar rest = (minimum(lhs, rhs) - high).apply("exp").apply("log1p");
  return select(magnitude(high) < kInfinity, high + rest, high);
}

namespace mlir::ingot::from_onnx {

/// Lowers CumSum, CumProd and LogCumSumExp.
void lowerCumulative(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  bool isLog = node.is("LogCumSumExp");
  int64_t axis = normalizeAxis(
      isLog ? node.getInt("axis", 0) : node.getConstant(1), x.getRank());
  Reduction kind = node.is("CumProd") ? Reduction::Product : Reduction::Sum;
  node.set(buildRunningTotals(
      b, x, axis, node.getFlag("exclusive"), node.getFlag("reverse"),
      getIdentity(kind), [&](Scalar total, Scalar term) {
        return isLog ? logAddExp(total, term) : combine(kind, total, term);
      }));
}

void lowerTopK(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  int64_t axis = node.getAxis(x, -1);
  Extent k = node.getOpset() < 10 ? node.getInt("k") : node.getSize(1);
  node.setAll(findTop(b, x, axis, k, node.getFlag("largest", true)));
}

} // namespace mlir::ingot::from_onnx
