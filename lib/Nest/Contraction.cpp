//===- Contraction.cpp - A nest as a product of two matrices --------------===//

#include "ingot/Nest/Contraction.h"

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/Weights.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::ingot;

/// Returns the part of `head` that `operand` depends on.
static Factor sliceFactor(const Formula &head, Value operand) {
  Factor factor{head, head.resolve(operand), {}};
  if (auto widened = factor.scalar.getDefiningOp<arith::ExtFOp>();
      widened && llvm::is_contained(head.ops, widened))
    factor.scalar = head.resolve(widened.getIn());

  DenseSet<Value> needed{factor.scalar};
  auto isNeeded = [&](Operation *op) {
    return llvm::any_of(op->getResults(),
                        [&](Value result) { return needed.contains(result); });
  };
  for (Operation *op : llvm::reverse(head.ops))
    if (isNeeded(op))
      for (Value input : op->getOperands())
        needed.insert(head.resolve(input));
  llvm::erase_if(factor.formula.ops, std::not_fn(isNeeded));
  llvm::erase_if(factor.formula.reads, [&](const Element &read) {
    return !needed.contains(read.scalar);
  });
  for (const Element &read : factor.formula.reads)
    factor.elementBytes =
        std::max(factor.elementBytes, getElementBytes(read.scalar.getType()));
  return factor;
}

static bool changesAlong(const Factor &factor, int64_t loop) {
  return llvm::any_of(factor.formula.reads, [&](const Element &read) {
    return read.access.variesAlong(loop) ||
           llvm::any_of(read.access.bounds, [&](const Bound &bound) {
             return bound.steps[loop] != 0;
           });
  });
}

/// Returns whether the matrix that `factor` reads, as opposed to a row of
/// scales, is contiguous along `loop`.
static bool isContiguousAlong(const Factor &factor, ArrayRef<int64_t> depth,
                              int64_t loop) {
  return llvm::any_of(factor.formula.reads, [&](const Element &read) {
    auto varies = [&](int64_t other) { return read.access.variesAlong(other); };
    return read.access.strides[loop] == 1 && llvm::any_of(depth, varies) &&
           llvm::any_of(factor.outer, varies);
  });
}

static bool canBeStaged(const Element &read) {
  Type type = read.scalar.getType();
  return read.access.source && type.isIntOrFloat() && !type.isInteger(1);
}

std::optional<Contraction> Contraction::of(const Nest &nest, int64_t columns) {
  std::optional<Combiner> combiner = nest.getCombiner();
  if (!combiner || !isa<arith::AddFOp, arith::AddIOp>(combiner->getOp()) ||
      !nest.head.isHarmless() ||
      llvm::any_of(nest.head.ops, llvm::IsaPred<CheckedIndexOp>) ||
      !llvm::all_of(nest.head.reads, canBeStaged))
    return std::nullopt;
  Operation *term = nest.head.resolve(combiner->getTerm()).getDefiningOp();
  if (!isa_and_present<arith::MulFOp, arith::MulIOp>(term) ||
      !llvm::is_contained(nest.head.ops, term))
    return std::nullopt;

  Contraction c{sliceFactor(nest.head, term->getOperand(0)),
                sliceFactor(nest.head, term->getOperand(1)),
                {},
                nest.getLoops(Role::Reduction),
                {}};
  if (changesAlong(c.left, columns))
    std::swap(c.left, c.right);
  for (int64_t loop : nest.getLoops(Role::Parallel)) {
    if (!changesAlong(c.right, loop))
      c.left.outer.push_back(loop);
    else
      (changesAlong(c.left, loop) ? c.batch : c.right.outer).push_back(loop);
  }
  if (c.left.outer.empty() || !llvm::is_contained(c.right.outer, columns))
    return std::nullopt;

  // Contiguous loops go last, where neighbouring threads walk them.
  auto putContiguousLast = [&](SmallVector<int64_t> &loops,
                               const Factor &factor) {
    auto *found = llvm::find_if(loops, [&](int64_t loop) {
      return isContiguousAlong(factor, c.depth, loop);
    });
    if (found != loops.end())
      std::rotate(found, found + 1, loops.end());
  };
  putContiguousLast(c.left.outer, c.left);
  putContiguousLast(c.depth, c.right);
  putContiguousLast(c.depth, c.left);
  llvm::erase(c.right.outer, columns);
  c.right.outer.push_back(columns);
  for (Factor *factor : {&c.left, &c.right})
    factor->liesAlongDepth =
        isContiguousAlong(*factor, c.depth, c.depth.back());

  // Narrow integers wrap to the same result whenever they are truncated.
  Type type = nest.init.getType();
  Builder b(term);
  if (type.getIntOrFloatBitWidth() >= 32)
    c.sumType = type;
  else
    c.sumType = isa<FloatType>(type) ? Type(b.getF32Type()) : b.getI32Type();
  return c;
}

bool Contraction::multipliesHalves() const {
  Type type = left.scalar.getType();
  return isa<Float16Type, BFloat16Type>(type) &&
         right.scalar.getType() == type && sumType.isF32();
}
