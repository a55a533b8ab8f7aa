//===- HiddenKeys.cpp - Skip the keys that a mask hides -------------------===//
//
// A mask is data, so the kernel looks at it. A key is hidden from a query if,
// with both dot products taken as zero, its score is lower than the first key's
// by about the largest f32. No product short of overflow can then give it a
// weight. A row with no visible key has no such gap, and keeps all its keys.
//
//===----------------------------------------------------------------------===//

#include "HiddenKeys.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

static constexpr double kHidingGap = 3e38;

/// The search goes backward by this many keys. Where nothing is hidden, it ends
/// after one such block.
static constexpr int64_t kKeysInSearch = 16;

/// Returns whether the result of `op` moves no further than its operand
/// `moving` does.
static bool isShift(Operation *op, unsigned moving) {
  if (isa<arith::SelectOp>(op))
    return moving != 0;
  if (!isa<arith::MulFOp, arith::DivFOp>(op))
    return isa<arith::AddFOp, arith::SubFOp, arith::MaximumFOp>(op);
  FloatAttr constant;
  if (!matchPattern(op->getOperand(1 - moving), m_Constant(&constant)))
    return false;
  double magnitude = std::abs(constant.getValueAsDouble());
  return isa<arith::MulFOp>(op) ? magnitude <= 1
                                : moving == 0 && magnitude >= 1;
}

/// Returns whether a score moves no further than its dot product does.
static bool followsProduct(const Nest &nest) {
  DenseSet<Value> moving{nest.headArgument};
  for (Operation *op : nest.head.ops) {
    bool moves = false;
    for (OpOperand &operand : op->getOpOperands())
      if (moving.contains(nest.head.resolve(operand.get())) &&
          (std::exchange(moves, true) ||
           !isShift(op, operand.getOperandNumber())))
        return false;
    if (moves)
      moving.insert(op->getResult(0));
  }
  return true;
}

/// Returns how many of the keys of `block` come up to the last that one of its
/// queries sees.
static Value countVisibleKeys(KernelBuilder &b, const Nest &nest,
                              const Tile &block, VectorPlan plan) {
  int64_t key = plan.loop;
  SmallVector<Access> inputs = nest.head.getAccesses();
  size_t reads = inputs.size();
  for (Access first : nest.head.getAccesses()) {
    first.strides[key] = 0;
    inputs.push_back(first);
  }
  inputs.push_back(block.place({}, {{key, block[key].extent}}));
  inputs.back().offset += 1;

  Type type = nest.headResult.getType();
  Value none = arith::ConstantIntOp::create(b, 0, 32);
  Access count = b.addRegisters(block, none.getType(), {});
  Value origin = arith::ConstantIndexOp::create(b, 0);
  memref::StoreOp::create(b, none, count.source, origin);
  b.addGeneric(block, plan, inputs, count, [&](ValueRange elements) {
    auto buildScore = [&](ValueRange extras) {
      IRMapping mapping;
      mapping.map(nest.headArgument, b.getConstant(type, 0));
      return nest.head.build(b, extras, nest.headResult, mapping).front();
    };
    Value score = buildScore(elements.take_front(reads));
    Value gap = arith::SubFOp::create(
        b, buildScore(elements.slice(reads, reads)), score);
    Value isHidden = arith::CmpFOp::create(b, arith::CmpFPredicate::OGE, gap,
                                           b.getConstant(type, kHidingGap));
    Value number =
        arith::IndexCastOp::create(b, none.getType(), elements[2 * reads]);
    return SmallVector<Value>{arith::MaxSIOp::create(
        b, elements.back(),
        arith::SelectOp::create(b, isHidden, none, number))};
  });
  return arith::IndexCastOp::create(
      b, b.getIndexType(), memref::LoadOp::create(b, count.source, origin));
}

/// Returns how many of the keys of `task` come up to the last visible one.
static Value findEndOfKeys(KernelBuilder &b, const Nest &nest, const Tile &task,
                           VectorPlan plan) {
  auto isZero = [&](Value value) -> Value {
    return arith::CmpIOp::create(b, arith::CmpIPredicate::eq, value,
                                 arith::ConstantIndexOp::create(b, 0));
  };
  Value zero = arith::ConstantIndexOp::create(b, 0);
  Value step = arith::ConstantIndexOp::create(b, kKeysInSearch);
  Value keys = task[plan.loop].extent.buildValue(b, b.getLoc());
  // The loop leaves out the first few keys, which are always kept.
  Value kept = arith::RemUIOp::create(b, keys, step);
  auto search = scf::ForOp::create(b, kept, keys, step, zero);
  {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(search.getBody());
    Value found = search.getRegionIterArg(0);
    auto look = scf::IfOp::create(b, b.getIndexType(), isZero(found),
                                  /*withElseRegion=*/true);
    scf::YieldOp::create(b, look.getResults());
    b.setInsertionPointToStart(look.elseBlock());
    scf::YieldOp::create(b, found);

    b.setInsertionPointToStart(look.thenBlock());
    Value passed = arith::SubIOp::create(b, search.getInductionVar(), kept);
    Value start =
        arith::SubIOp::create(b, arith::SubIOp::create(b, keys, step), passed);
    Value count = countVisibleKeys(
        b, nest, task.narrow(plan.loop, Extent::of(start), kKeysInSearch),
        plan);
    Value end = arith::AddIOp::create(b, start, count);
    scf::YieldOp::create(
        b, arith::SelectOp::create(b, isZero(count), zero, end).getResult());
  }
  return arith::MaxUIOp::create(b, search.getResult(0), kept);
}

Tile ingot::dropHiddenKeys(KernelBuilder &b, const Nest &nest, const Tile &task,
                           int64_t lanes, int64_t step) {
  int64_t query = nest.getLoops(Role::Query).front();
  int64_t key = nest.getLoops(Role::Key).front();
  const Extent &keys = task[key].extent;
  if (b.getTarget().scalable || keys.estimate() <= 2 * kKeysInSearch ||
      !followsProduct(nest) ||
      llvm::none_of(nest.head.reads, [&](const Element &read) {
        return read.access.variesAlong(key);
      }))
    return task;

  // A mask for padding is the same for all queries, so one of them will do.
  SmallVector<int64_t> loops{key};
  if (llvm::any_of(nest.head.reads, [&](const Element &read) {
        return read.access.variesAlong(query);
      }))
    loops.push_back(query);
  Value end = findEndOfKeys(b, nest, task.only(loops).reducing(loops),
                            {key, std::min(lanes, kKeysInSearch)});

  Value size = arith::ConstantIndexOp::create(b, step);
  end =
      arith::MulIOp::create(b, arith::CeilDivUIOp::create(b, end, size), size);
  end = arith::MinUIOp::create(b, end, keys.buildValue(b, b.getLoc()));
  SmallVector<int64_t> choices;
  if (keys.isStatic())
    choices = {step, keys.getFactor()};
  return task.narrow(key, 0, Extent::of(end), choices);
}
