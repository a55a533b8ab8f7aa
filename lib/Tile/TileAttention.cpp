//===- TileAttention.cpp - Attention --------------------------------------===//
//
// A task takes one block of queries, which lie along the lanes. It keeps their
// scores against all keys in scratch, so the score matrix never exists whole.
// Only the queries and the results are transposed; keys and values are
// broadcast from wherever they are.
//
//===----------------------------------------------------------------------===//

#include "HiddenKeys.h"
#include "Lowerings.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Tile/ShiftedExp.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
class AttentionTiler {
public:
  AttentionTiler(KernelBuilder &b, const Nest &nest, ScheduleAttr schedule,
                 const Tile &task)
      : b(b), nest(nest), schedule(schedule),
        query(nest.getLoops(Role::Query).front()),
        feature(nest.getLoops(Role::Feature).front()),
        key(nest.getLoops(Role::Key).front()),
        depth(nest.getLoops(Role::Depth).front()),
        width(schedule.getLanes() * schedule.getVectors()),
        plan{query, schedule.getLanes(), schedule.getVectors()},
        type(nest.headResult.getType()), task(task),
        block(b.isScalable(plan.lanes) ? task : task.narrow(query, 0, width)) {}

  void build();

private:
  Access addColumns(int64_t loop, Type element);
  Access pack(const Access &from, int64_t loop, Type element);
  Access addStatistic(double initial);
  void addProduct(const Tile &tile, int64_t reduced, const Access &scalars,
                  const Access &vectors, const Access &sums);
  void buildScores(const Access &scores, const Access &maximum);

  KernelBuilder &b;
  const Nest &nest;
  ScheduleAttr schedule;
  int64_t query, feature, key, depth;
  int64_t width;
  VectorPlan plan;
  Type type;
  Tile task;
  /// The task with its queries padded to the full width, as they are in
  /// scratch. Scalable vectors need no padding.
  Tile block;
};
} // namespace

/// Returns scratch with one column for each query, and a row for each of
/// `loop`.
Access AttentionTiler::addColumns(int64_t loop, Type element) {
  Axis rows{loop, nest.loops[loop].extent};
  Access room = b.addScratch(task, element, {rows, {query, width}});
  return task.place(room.source, {rows, {query, block[query].extent}});
}

Access AttentionTiler::pack(const Access &from, int64_t loop, Type element) {
  Access to = addColumns(loop, element);
  b.addPack(task.only({loop, query}), plan, width, from, to);
  return to;
}

Access AttentionTiler::addStatistic(double initial) {
  Access statistic = b.addRegisters(task, type, {{query, width}});
  b.addFill(block.only(query), plan, statistic, b.getConstant(type, initial));
  return statistic;
}

void AttentionTiler::addProduct(const Tile &tile, int64_t reduced,
                                const Access &scalars, const Access &vectors,
                                const Access &sums) {
  VectorPlan steps = plan;
  steps.unroll = schedule.getUnroll();
  b.addGeneric(tile.reducing(reduced), steps, {scalars, vectors}, sums,
               [&](ValueRange elements) {
                 Value product = arith::MulFOp::create(
                     b, b.convertFloat(elements[0], type), elements[1]);
                 return SmallVector<Value>{
                     arith::AddFOp::create(b, elements[2], product)};
               });
}

void AttentionTiler::buildScores(const Access &scores, const Access &maximum) {
  Access queries = pack(nest.operands[0], depth, type);
  SmallVector<Access> extras = nest.head.getAccesses();
  for (Access &extra : extras)
    if (extra.source && extra.variesAlong(query))
      extra = pack(extra, key, getElementTypeOrSelf(extra.source));

  b.forEachTile(block.only({query, key, depth}), {key, schedule.getRows()},
                Remainder::StaticTiles, [&](const Tile &tile) {
                  Tile keys = tile.only({query, key});
                  Access products = b.addRegisters(
                      tile, type, {{key, tile[key].extent}, {query, width}});
                  b.addFill(keys, plan, products, b.getConstant(type, 0));
                  addProduct(tile, depth, nest.operands[1], queries, products);

                  SmallVector<Access> inputs = extras;
                  inputs.push_back(products);
                  VectorPlan unrolled = plan;
                  unrolled.unroll = schedule.getRows();
                  b.addGeneric(
                      keys, unrolled, inputs, {scores, maximum},
                      [&](ValueRange elements) {
                        IRMapping mapping;
                        mapping.map(nest.headArgument, elements[extras.size()]);
                        Value score =
                            nest.head
                                .build(b, elements.take_front(extras.size()),
                                       nest.headResult, mapping)
                                .front();
                        return SmallVector<Value>{
                            score, b.raiseMaximum(score, elements.back())};
                      });
                });
}

void AttentionTiler::build() {
  Access scores = addColumns(key, type);
  Access maximum = addStatistic(-std::numeric_limits<double>::infinity());
  buildScores(scores, maximum);

  Access sum = addStatistic(0);
  Access totals = addColumns(feature, type);
  Value zero = b.getConstant(type, 0);
  b.addMap(block.only({query, feature}), plan, {}, totals,
           [&](ValueRange) { return SmallVector<Value>{zero}; });

  // A row's NaN leaves its weights, but stays in its sum and zeroes the scale.
  bool nanAsZero = cast<AttentionOp>(nest.anchor).getNanAsZero();
  auto dropNaN = [&](Value nonnegative) {
    return b.raiseMaximum(nonnegative, zero);
  };

  // A block of keys is weighed as soon as it is exponentiated, while it is in
  // L1.
  b.forEachBlock(
      block.only({query, feature, key}), {key, schedule.getTaskRows()},
      [&](const Tile &keys) {
        // One vector at a time leaves the registers to the constants of exp.
        b.addGeneric(keys.only({query, key}),
                     {query, plan.lanes, /*vectors=*/1,
                      /*unroll=*/b.isScalable(plan.lanes) ? 1 : 2},
                     {scores, maximum}, {scores, sum},
                     [&](ValueRange elements) {
                       Value exp = buildShiftedExp(b, elements[0], elements[1]);
                       Value weight = nanAsZero ? dropNaN(exp) : exp;
                       return SmallVector<Value>{
                           weight, arith::AddFOp::create(b, elements[3], exp)};
                     });
        b.forEachTile(keys, {feature, schedule.getRows()},
                      Remainder::StaticTiles, [&](const Tile &tile) {
                        addProduct(tile, key, nest.operands[2], scores, totals);
                      });
      });

  // The sum is at least 1 unless there are no keys, and then the results are 0.
  b.addGeneric(block.only(query), plan, {}, sum, [&](ValueRange elements) {
    Value one = b.getConstant(type, 1);
    Value scale = arith::DivFOp::create(
        b, one, arith::MaximumFOp::create(b, elements[0], one));
    return SmallVector<Value>{nanAsZero ? dropNaN(scale) : scale};
  });
  b.addTail(nest, task, {nest.getInnermostLoop(), plan.lanes},
            /*isRegisterTile=*/false, {totals, sum},
            [&](ValueRange elements) -> Value {
              return arith::MulFOp::create(b, elements[0], elements[1]);
            });
}

void ingot::tileAttention(KernelBuilder &b, const Nest &nest,
                          ScheduleAttr schedule) {
  SmallVector<Cut> cuts;
  for (int64_t loop : nest.getLoops(Role::Parallel))
    cuts.push_back({loop, 1});
  cuts.push_back({nest.getLoops(Role::Query).front(),
                  schedule.getLanes() * schedule.getVectors()});

  // Features and depth are not nested, so the nest has far more iterations than
  // there are multiply-adds: two for each query, key and feature.
  int64_t depth =
      nest.loops[nest.getLoops(Role::Depth).front()].extent.estimate();
  double cycles = 1.0 / static_cast<double>(schedule.getLanes() *
                                            std::max<int64_t>(depth, 1));
  b.forEachTask(Tile(nest), cuts, cycles, [&](const Tile &task) {
    b.forEachStrip(
        task, {cuts.back().loop, schedule.getLanes()}, [&](const Tile &strip) {
          AttentionTiler(b, nest, schedule,
                         dropHiddenKeys(b, nest, strip, schedule.getLanes(),
                                        schedule.getRows()))
              .build();
        });
  });
}
