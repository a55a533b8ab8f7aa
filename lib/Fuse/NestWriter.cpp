//===- NestWriter.cpp - Write a nest as ops on tensors --------------------===//

#include "ingot/Fuse/NestWriter.h"

#include "ingot/Analysis/View.h"
#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// An operand of a generic.
struct Mapped {
  Value tensor;
  SmallVector<AffineExpr> indices;
};

class NestWriter {
public:
  NestWriter(OpBuilder &b, Location loc, const Nest &nest)
      : b(b), loc(loc), nest(nest), resultLoops(nest.getResultLoops()) {}

  SmallVector<Value> write();

private:
  Value writeView(const Access &access, ArrayRef<int64_t> loops);
  Mapped writeInput(const Access &access);
  Mapped writeEmpty(ArrayRef<int64_t> loops, Type element);
  SmallVector<Value> writeGeneric(int64_t numLoops, const Formula &formula,
                                  ValueRange results, ArrayRef<Mapped> outputs,
                                  Value argument, Value argumentSource = {});
  Value writeReduction();
  Value writeRow();
  Value writeAttention();

  SmallVector<AffineExpr> getIndices(ArrayRef<int64_t> loops) {
    return llvm::map_to_vector(
        loops, [&](int64_t loop) { return b.getAffineDimExpr(loop); });
  }

  OpBuilder &b;
  Location loc;
  const Nest &nest;
  SmallVector<int64_t> resultLoops;
};
} // namespace

/// Builds a view of what `access` reads, with one axis for each of `loops`.
Value NestWriter::writeView(const Access &access, ArrayRef<int64_t> loops) {
  return nest.getView(access).permute(loops).build(b, loc);
}

Mapped NestWriter::writeInput(const Access &access) {
  View view{access.source, access.offset, {}, {}};
  SmallVector<AffineExpr> indices;
  SmallVector<OpFoldResult> low;
  SmallVector<OpFoldResult> high;
  SmallVector<bool> written(nest.getNumLoops());
  for (int64_t loop : llvm::seq(nest.getNumLoops())) {
    const Bound *bound =
        llvm::find_if(access.bounds, [&](const Bound &candidate) {
          return candidate.steps[loop] != 0;
        });
    bool isPadded = bound != access.bounds.end();
    if (written[loop] || (!isPadded && !access.variesAlong(loop)))
      continue;
    if (!isPadded) {
      view.sizes.push_back(nest.loops[loop].extent);
      view.strides.push_back(access.strides[loop]);
      indices.push_back(b.getAffineDimExpr(loop));
      low.push_back(b.getIndexAttr(0));
      high.push_back(b.getIndexAttr(0));
      continue;
    }

    // The loops that walk a padded axis share one axis of the view.
    AffineExpr index = b.getAffineConstantExpr(0);
    int64_t end = bound->start + 1;
    for (auto [other, step] : llvm::enumerate(bound->steps)) {
      index = index + b.getAffineDimExpr(other) * step;
      end += step * (nest.loops[other].extent.getFactor() - 1);
      written[other] |= step != 0;
    }
    view.sizes.push_back(bound->size);
    view.strides.push_back(
        access.strides[loop].divide(bound->steps[loop]).value_or(0));
    view.offset += view.strides.back() * -bound->start;
    indices.push_back(index);
    low.push_back(b.getIndexAttr(-bound->start));
    high.push_back(b.getIndexAttr(end - bound->size));
  }

  Value tensor = view.build(b, loc);
  if (!access.bounds.empty())
    tensor = tensor::PadOp::create(
        b, loc, Type(), tensor, low, high,
        arith::ConstantOp::create(b, loc, access.padding).getResult());
  return {tensor, indices};
}

Mapped NestWriter::writeEmpty(ArrayRef<int64_t> loops, Type element) {
  return {
      buildEmpty(b, loc, nest.getExtents(loops), getElementTypeOrSelf(element)),
      getIndices(loops)};
}

/// Builds `formula` over the first `numLoops` loops. Its free scalar `argument`
/// is an element of `argumentSource`, or of the output if there is none.
SmallVector<Value>
NestWriter::writeGeneric(int64_t numLoops, const Formula &formula,
                         ValueRange results, ArrayRef<Mapped> outputs,
                         Value argument, Value argumentSource) {
  SmallVector<Mapped> operands;
  if (argumentSource)
    operands.push_back({argumentSource, getIndices(resultLoops)});
  for (const Element &read : formula.reads)
    if (read.access.source)
      operands.push_back(writeInput(read.access));

  // linalg takes each loop's extent from an axis that the loop alone indexes.
  SmallVector<int64_t> unsized =
      llvm::filter_to_vector(llvm::seq(numLoops), [&](int64_t loop) {
        return llvm::none_of(llvm::concat<const Mapped>(operands, outputs),
                             [&](const Mapped &operand) {
                               return llvm::is_contained(
                                   operand.indices, b.getAffineDimExpr(loop));
                             });
      });
  if (!unsized.empty())
    operands.push_back(writeEmpty(unsized, b.getI1Type()));
  llvm::append_range(operands, outputs);

  SmallVector<Value> tensors;
  SmallVector<AffineMap> maps;
  for (const Mapped &operand : operands) {
    tensors.push_back(operand.tensor);
    maps.push_back(
        AffineMap::get(numLoops, 0, operand.indices, b.getContext()));
  }
  SmallVector<utils::IteratorType> iterators(resultLoops.size(),
                                             utils::IteratorType::parallel);
  iterators.resize(numLoops, utils::IteratorType::reduction);
  ValueRange inits = ValueRange(tensors).take_back(outputs.size());
  return linalg::GenericOp::create(
             b, loc, inits.getTypes(),
             ValueRange(tensors).drop_back(outputs.size()), inits, maps,
             iterators,
             [&](OpBuilder &b, Location loc, ValueRange arguments) {
               IRMapping mapping;
               if (argument)
                 mapping.map(argument, argumentSource ? arguments.front()
                                                      : arguments.back());
               SmallVector<Value> elements =
                   buildElements(b, loc, formula.getAccesses(),
                                 arguments.drop_front(argumentSource ? 1 : 0));
               linalg::YieldOp::create(
                   b, loc, formula.build(b, elements, results, mapping));
             })
      .getResults();
}

Value NestWriter::writeReduction() {
  Mapped output = writeEmpty(resultLoops, nest.init.getType());
  output.tensor =
      linalg::FillOp::create(b, loc, nest.init, output.tensor).getResult(0);
  return writeGeneric(nest.getNumLoops(), nest.head, nest.headResult, output,
                      nest.headArgument)
      .front();
}

Value NestWriter::writeRow() {
  const Formula &head = nest.head;
  bool isPlainRead = head.ops.empty() && head.reads.size() == 1 &&
                     head.resolve(nest.headResult) == head.reads.front().scalar;
  Value input =
      isPlainRead
          ? writeView(head.reads.front().access, resultLoops)
          : writeGeneric(nest.getNumLoops(), head, nest.headResult,
                         writeEmpty(resultLoops, nest.headResult.getType()), {})
                .front();
  Operation *row = b.clone(*nest.anchor);
  row->setOperand(0, input);
  row->getResult(0).setType(input.getType());
  row->setAttr("axis", b.getI64IntegerAttr(nest.getLoops(Role::Row).front()));
  return row->getResult(0);
}

Value NestWriter::writeAttention() {
  auto view = [&](const Access &access, Role rows, Role columns) {
    SmallVector<int64_t> loops = nest.getLoops(Role::Parallel);
    loops.append({nest.getLoops(rows).front(), nest.getLoops(columns).front()});
    return writeView(access, loops);
  };
  Value query = view(nest.operands[0], Role::Query, Role::Depth);
  Value key = view(nest.operands[1], Role::Key, Role::Depth);
  Value value = view(nest.operands[2], Role::Key, Role::Feature);
  SmallVector<Value> extras;
  for (const Element &read : nest.head.reads)
    extras.push_back(view(read.access, Role::Query, Role::Key));

  SmallVector<int64_t> shape(cast<ShapedType>(query.getType()).getShape());
  shape.back() = cast<ShapedType>(value.getType()).getShape().back();
  auto type = RankedTensorType::get(
      shape, getElementTypeOrSelf(nest.anchor->getResult(0)));
  auto attention =
      AttentionOp::create(b, loc, type, query, key, value, extras,
                          cast<AttentionOp>(nest.anchor).getNanAsZero());

  OpBuilder::InsertionGuard guard(b);
  Block *score = b.createBlock(&attention.getScore());
  IRMapping mapping;
  mapping.map(nest.headArgument,
              score->addArgument(nest.headArgument.getType(), loc));
  for (Value extra : extras)
    score->addArgument(getElementTypeOrSelf(extra), loc);
  YieldOp::create(b, loc,
                  nest.head.build(b, score->getArguments().drop_front(),
                                  nest.headResult, mapping));
  return attention;
}

SmallVector<Value> NestWriter::write() {
  Value anchored;
  if (nest.init)
    anchored = writeReduction();
  else if (isa_and_present<AttentionOp>(nest.anchor))
    anchored = writeAttention();
  else if (nest.anchor)
    anchored = writeRow();
  Value anchorElement = nest.anchor ? nest.anchor->getResult(0) : Value();

  SmallVector<Value> scalars;
  SmallVector<SmallVector<int64_t>> layouts;
  for (const Element &write : nest.writes) {
    SmallVector<int64_t> layout =
        nest.getDenseOrder(write.access).value_or(resultLoops);
    if (llvm::is_sorted(layout))
      layout = resultLoops;
    for (int64_t loop : resultLoops)
      if (!llvm::is_contained(layout, loop))
        layout.push_back(loop);
    scalars.push_back(nest.tail.resolve(write.scalar));
    layouts.push_back(layout);
  }
  if (scalars.size() == 1 && scalars.front() == anchorElement &&
      layouts.front() == resultLoops)
    return {anchored};

  SmallVector<Mapped> outputs;
  for (auto [write, layout] : llvm::zip(nest.writes, layouts))
    outputs.push_back(writeEmpty(layout, write.access.source.getType()));
  return writeGeneric(std::ssize(resultLoops), nest.tail, scalars, outputs,
                      anchorElement, anchored);
}

SmallVector<Value> ingot::writeNest(OpBuilder &b, Location loc,
                                    const Nest &nest) {
  return NestWriter(b, loc, nest).write();
}

FusedOp
ingot::buildFused(OpBuilder &b, Location loc,
                  function_ref<SmallVector<Value>(OpBuilder &)> buildBody) {
  Region region;
  OpBuilder inside(b.getContext());
  inside.createBlock(&region);
  SmallVector<Value> results = buildBody(inside);
  YieldOp::create(inside, loc, results);
  auto fused =
      FusedOp::create(b, loc, ValueRange(results).getTypes(), ScheduleAttr());
  fused.getRegion().takeBody(region);
  return fused;
}
