//===- StripLoop.cpp - Walk a range in groups of vectors ------------------===//

#include "StripLoop.h"

#include "ingot/Nest/VectorLength.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
struct StripLoopBuilder {
  ImplicitLocOpBuilder &b;
  Offset origin;
  int64_t lanes;
  StripBody body;
  SmallVector<Value> carried;

  Value constant(int64_t value) {
    return arith::ConstantIndexOp::create(b, value);
  }
  VectorType getMaskType() { return VectorType::get(lanes, b.getI1Type()); }

  /// Runs the body on `count` strips from `first` on, the last one under
  /// `mask`.
  void runGroup(const Extent &first, int64_t count, Value mask = {}) {
    SmallVector<Strip> strips(count, {origin, {lanes}});
    for (auto [index, strip] : llvm::enumerate(strips)) {
      strip.start += first;
      strip.start += static_cast<int64_t>(index) * lanes;
    }
    strips.back().lanes.mask = mask;
    carried = body(strips, carried);
  }

  /// Runs `step` for each index of a range, in an `scf.for` that carries the
  /// values.
  void runLoop(Value begin, Value end, int64_t stride,
               function_ref<void(Value)> step) {
    auto loop = scf::ForOp::create(
        b, begin, end, constant(stride), carried,
        [&](OpBuilder &inner, Location, Value index, ValueRange arguments) {
          OpBuilder::InsertionGuard guard(b);
          b.setInsertionPointToEnd(inner.getInsertionBlock());
          carried = arguments;
          step(index);
          scf::YieldOp::create(b, carried);
        });
    carried = loop.getResults();
  }

  void runGroups(Value begin, Value end, int64_t count) {
    runLoop(begin, end, count * lanes,
            [&](Value index) { runGroup(Extent::of(index), count); });
  }

  void runStatic(int64_t extent, int64_t group) {
    int64_t whole = llvm::alignDown(extent, group * lanes);
    if (whole == group * lanes)
      runGroup(0, group);
    else if (whole > 0)
      runGroups(constant(0), constant(whole), group);
    if (whole == extent)
      return;
    Value mask;
    if (extent % lanes != 0)
      mask = vector::ConstantMaskOp::create(b, getMaskType(), extent % lanes);
    runGroup(whole, llvm::divideCeil(extent - whole, lanes), mask);
  }

  void runDynamic(const Extent &extent, int64_t group) {
    Value end = extent.buildValue(b, b.getLoc());
    Value done = constant(0);
    for (int64_t count : llvm::SmallSetVector<int64_t, 2>(
             llvm::from_range, ArrayRef<int64_t>{group, 1})) {
      if (extent.divide(count * lanes))
        return runGroups(done, end, count);
      Value whole = arith::SubIOp::create(
          b, end, arith::RemUIOp::create(b, end, constant(count * lanes)));
      runGroups(std::exchange(done, whole), whole, count);
    }
    // This runs once at most.
    runLoop(done, end, lanes, [&](Value index) {
      Value left = arith::SubIOp::create(b, end, index);
      runGroup(Extent::of(index), 1,
               vector::CreateMaskOp::create(b, getMaskType(), left));
    });
  }
};
} // namespace

SmallVector<Value> ingot::buildStripLoop(ImplicitLocOpBuilder &b,
                                         const Offset &start,
                                         const Extent &extent, int64_t lanes,
                                         int64_t group, ValueRange carried,
                                         StripBody body) {
  StripLoopBuilder builder{b, start, lanes, body, carried};
  if (extent.isStatic())
    builder.runStatic(extent.getFactor(), group);
  else
    builder.runDynamic(extent, group);
  return builder.carried;
}

SmallVector<Value> ingot::buildScalableStripLoop(
    ImplicitLocOpBuilder &b, const Target &target, const Offset &start,
    const Extent &extent, int64_t lanes, ValueRange carried, StripBody body) {
  return buildVectorLengthLoop(
      b, target, extent, lanes, carried,
      [&](const Extent &first, Value length, ValueRange values) {
        Strip strip{start, {lanes, /*scalable=*/true}};
        strip.start += first;
        strip.lanes.mask = vector::CreateMaskOp::create(
            b, strip.lanes.getType(b.getI1Type()), length);
        return body(strip, values);
      });
}
