//===- Legality.cpp - What a schedule may say -----------------------------===//

#include "ingot/Schedule/Legality.h"

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Nest/ByteProduct.h"

using namespace mlir;
using namespace mlir::ingot;

bool ingot::canOverlapRows(const Nest &nest, int64_t vectorLoop) {
  auto softmax = dyn_cast_if_present<SoftmaxOp>(nest.anchor);
  if (!softmax || softmax.getLog() || nest.chunks ||
      nest.loops[vectorLoop].role != Role::Row)
    return false;
  Type element = softmax.getType().getElementType();
  return element == getAccumulatorType(element) && nest.writes.size() == 1 &&
         nest.tail.resolve(nest.writes.front().scalar) == softmax.getResult();
}

static bool suitsGroup(ScheduleAttr schedule, const Nest &nest) {
  std::optional<ByteProduct> product =
      ByteProduct::of(nest, schedule.getVectorLoop());
  return product && product->getGroup(nest) == schedule.getGroup() &&
         cast<RankedTensorType>(product->weight.read.access.source.getType())
             .getEncoding();
}

int64_t ingot::getPanelWidth(ScheduleAttr schedule) {
  return schedule.getPanelWidth() != 0
             ? schedule.getPanelWidth()
             : schedule.getLanes() * schedule.getVectors();
}

/// A tile that spans panels has whole vectors in each, and reads their padding.
static bool suitsPanelWidth(ScheduleAttr schedule, const Nest &nest) {
  int64_t width = schedule.getPanelWidth();
  return schedule.getGroup() == 1 && width % schedule.getLanes() == 0 &&
         schedule.getLanes() * schedule.getVectors() % width == 0 &&
         nest.head.isHarmless() &&
         llvm::all_of(nest.head.getAccesses(), [&](const Access &read) {
           return !read.source || !read.variesAlong(schedule.getVectorLoop()) ||
                  cast<RankedTensorType>(read.source.getType()).getEncoding();
         });
}

bool ingot::suits(ScheduleAttr schedule, const Nest &nest) {
  int64_t columns = schedule.getVectorLoop();
  int64_t rows = schedule.getRowLoop();
  if (columns < 0 || std::max(columns, rows) >= nest.getNumLoops() ||
      nest.findBound(columns))
    return false;
  if (schedule.getKind() == KernelKind::Attention)
    return isa_and_present<AttentionOp>(nest.anchor);
  if (rows >= 0 && nest.loops[rows].role != Role::Parallel)
    return false;

  Role role = nest.loops[columns].role;
  bool isPadded = llvm::any_of(nest.head.reads, [](const Element &read) {
    return !read.access.bounds.empty();
  });
  if (schedule.getKind() == KernelKind::Elementwise)
    return !nest.anchor;
  if (schedule.getKind() == KernelKind::Row && schedule.getRows() > 1)
    return rows >= 0 && canOverlapRows(nest, columns);
  if (schedule.getKind() == KernelKind::Row)
    return isa_and_present<SoftmaxOp, NormOp, SummarizeOp>(nest.anchor) ||
           (nest.getCombiner() && role == Role::Reduction && !isPadded);

  if ((schedule.getGroup() > 1 && !suitsGroup(schedule, nest)) ||
      (schedule.getPanelWidth() != 0 && !suitsPanelWidth(schedule, nest)))
    return false;
  int64_t width = getPanelWidth(schedule);
  for (const Element &read : nest.head.reads)
    if (auto type = read.access.source ? dyn_cast<RankedTensorType>(
                                             read.access.source.getType())
                                       : nullptr)
      if (type.getEncoding() &&
          type.getEncoding() !=
              PanelsAttr::get(type.getContext(), width, schedule.getGroup()))
        return false;
  return nest.init && role == Role::Parallel &&
         schedule.getTaskColumns() %
                 (schedule.getLanes() * schedule.getVectors()) ==
             0 &&
         (rows < 0 || !nest.findBound(rows) ||
          schedule.getTaskRows() >= nest.loops[rows].extent.getFactor());
}
