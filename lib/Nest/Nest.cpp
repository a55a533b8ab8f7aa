//===- Nest.cpp - Queries and loop transformations ------------------------===//

#include "ingot/Nest/Nest.h"

using namespace mlir;
using namespace mlir::ingot;

SmallVector<int64_t> Nest::getLoops(Role role) const {
  return llvm::filter_to_vector(llvm::seq(getNumLoops()), [&](int64_t loop) {
    return loops[loop].role == role;
  });
}

SmallVector<int64_t> Nest::getResultLoops() const {
  return llvm::filter_to_vector(llvm::seq(getNumLoops()), [&](int64_t loop) {
    return loops[loop].indexesResults();
  });
}

Shape Nest::getExtents(ArrayRef<int64_t> indices) const {
  Shape extents;
  for (int64_t loop : indices)
    extents.push_back(loops[loop].extent);
  return extents;
}

std::optional<Combiner> Nest::getCombiner() const {
  return init ? Combiner::match(headResult, headArgument) : std::nullopt;
}

bool Nest::isCopy() const {
  return !anchor && tail.ops.empty() && tail.reads.size() == 1 &&
         tail.reads.front().access.source && writes.size() == 1 &&
         tail.resolve(writes.front().scalar) == tail.reads.front().scalar;
}

void Nest::forEachAccess(function_ref<void(Access &)> visit) {
  for (Element &element : llvm::concat<Element>(head.reads, tail.reads, writes))
    visit(element.access);
  for (Access &access : operands)
    visit(access);
}

View Nest::getView(const Access &access) const {
  return {access.source, access.offset,
          getExtents(llvm::to_vector(llvm::seq(getNumLoops()))),
          access.strides};
}

std::optional<SmallVector<int64_t>>
Nest::getDenseOrder(const Access &access) const {
  return getView(access).getDenseOrder();
}

const Bound *Nest::findBound(int64_t loop) const {
  for (const Element &read : head.reads)
    for (const Bound &bound : read.access.bounds)
      if (bound.steps[loop] != 0)
        return &bound;
  return nullptr;
}

int64_t Nest::getInnermostLoop() const {
  SmallVector<int64_t> candidates = getResultLoops();
  for (int64_t loop : candidates)
    if (writes.front().access.strides[loop] == 1)
      return loop;
  return candidates.back();
}

template <typename Vector>
static void keepOnly(Vector &items, ArrayRef<int64_t> order) {
  Vector kept;
  for (int64_t index : order)
    kept.push_back(items[index]);
  items = std::move(kept);
}

void Nest::reorder(ArrayRef<int64_t> order) {
  keepOnly(loops, order);
  forEachAccess([&](Access &access) {
    keepOnly(access.strides, order);
    for (Bound &bound : access.bounds)
      keepOnly(bound.steps, order);
  });
}

/// Returns whether `loop` can be split, or merged with another of its role.
static bool isReshapable(const Nest &nest, int64_t loop) {
  Role role = nest.loops[loop].role;
  return !nest.findBound(loop) &&
         (role == Role::Parallel || role == Role::Reduction);
}

static bool canMerge(Nest &nest, int64_t outer, int64_t inner) {
  bool contiguous = true;
  nest.forEachAccess([&](Access &access) {
    contiguous &= access.strides[outer] ==
                  access.strides[inner] * nest.loops[inner].extent;
  });
  return contiguous && nest.loops[outer].role == nest.loops[inner].role &&
         isReshapable(nest, outer) && isReshapable(nest, inner);
}

void Nest::clearUnitStrides() {
  forEachAccess([&](Access &access) {
    for (auto [stride, loop] : llvm::zip_equal(access.strides, loops))
      if (loop.extent == 1)
        stride = 0;
  });
}

void Nest::coalesce() {
  SmallVector<int64_t> order =
      getDenseOrder(writes.front().access).value_or(SmallVector<int64_t>());
  for (int64_t loop : llvm::seq(getNumLoops()))
    if (!llvm::is_contained(order, loop) &&
        (loops[loop].extent != 1 || !isReshapable(*this, loop)))
      order.push_back(loop);

  // Every nest keeps a loop to vectorize, and a reduction stays one.
  auto keepOneOf = [&](ArrayRef<int64_t> group) {
    if (!group.empty() && llvm::none_of(group, [&](int64_t l) {
          return llvm::is_contained(order, l);
        }))
      order.push_back(group.back());
  };
  keepOneOf(getResultLoops());
  keepOneOf(getLoops(Role::Reduction));
  // Loops go by their roles, but a row stays among the parallel loops.
  auto getRank = [&, unsorted = order](int64_t loop) {
    return std::pair(std::max(loops[loop].role, Role::Row),
                     llvm::find(unsorted, loop) - unsorted.begin());
  };
  llvm::sort(order, [&](int64_t lhs, int64_t rhs) {
    return getRank(lhs) < getRank(rhs);
  });
  reorder(order);

  order.clear();
  for (int64_t loop = getNumLoops() - 1; loop >= 0; --loop) {
    if (order.empty() || !canMerge(*this, loop, order.front()))
      order.insert(order.begin(), loop);
    else
      loops[order.front()].extent =
          loops[order.front()].extent * loops[loop].extent;
  }
  reorder(order);
}

LogicalResult Nest::split(int64_t loop, const Extent &inner) {
  std::optional<Extent> outer = loops[loop].extent.divide(inner);
  if (!outer || !isReshapable(*this, loop))
    return failure();
  SmallVector<int64_t> order = llvm::to_vector(llvm::seq(getNumLoops()));
  order.insert(order.begin() + loop, loop);
  reorder(order);
  loops[loop].extent = *outer;
  loops[loop + 1].extent = inner;
  forEachAccess([&](Access &access) {
    access.strides[loop] = access.strides[loop] * inner;
  });
  return success();
}
