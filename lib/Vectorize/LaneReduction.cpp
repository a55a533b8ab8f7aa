//===- LaneReduction.cpp - Combine the lanes of a vector ------------------===//

#include "LaneReduction.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::ingot;

static Value reduceByHalving(ImplicitLocOpBuilder &b, Value value,
                             int64_t lanes, const Combiner &combiner) {
  for (int64_t half = lanes / 2; half >= 1; half /= 2) {
    Value low = vector::ShuffleOp::create(b, value, value,
                                          llvm::to_vector(llvm::seq(half)));
    Value high = vector::ShuffleOp::create(
        b, value, value, llvm::to_vector(llvm::seq(half, 2 * half)));
    value = combiner.build(b, b.getLoc(), low, high);
  }
  return vector::ExtractOp::create(b, value, 0);
}

static Value reduceInTurn(ImplicitLocOpBuilder &b, Value value, int64_t lanes,
                          const Combiner &combiner) {
  Value one = arith::ConstantIndexOp::create(b, 1);
  Value count = arith::MulIOp::create(b, vector::VectorScaleOp::create(b),
                                      arith::ConstantIndexOp::create(b, lanes));
  Value first = vector::ExtractOp::create(b, value, 0);
  auto loop = scf::ForOp::create(
      b, one, count, one, first,
      [&](OpBuilder &inner, Location loc, Value lane, ValueRange total) {
        Value term = vector::ExtractOp::create(inner, loc, value, lane);
        scf::YieldOp::create(inner, loc,
                             combiner.build(inner, loc, term, total[0]));
      });
  return loop.getResult(0);
}

Value ingot::reduceLanes(ImplicitLocOpBuilder &b, Value value,
                         const Combiner &combiner) {
  auto type = dyn_cast<VectorType>(value.getType());
  if (!type)
    return value;
  if (!type.isScalable())
    return reduceByHalving(b, value, type.getDimSize(0), combiner);

  std::optional<vector::CombiningKind> kind =
      isa<arith::SelectOp>(combiner.getOp())
          ? vector::CombiningKind::MAXNUMF
          : linalg::getCombinerOpKind(combiner.getOp());
  // RISC-V has an instruction for every reduction but a product.
  if (!kind || kind == vector::CombiningKind::MUL)
    return reduceInTurn(b, value, type.getDimSize(0), combiner);
  return vector::ReductionOp::create(b, *kind, value);
}
