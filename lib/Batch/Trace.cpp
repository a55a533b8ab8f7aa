//===- Trace.cpp - A piece as one expression ------------------------------===//

#include "Trace.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::batch;

static Place toPlace(const View &view) {
  Place place{view.offset.getStatic().value_or(0), {}};
  for (auto [size, stride] : llvm::zip_equal(view.sizes, view.strides))
    place.strides.push_back(size == 1 ? 0 : stride.getFactor());
  return place;
}

Trace::Trace(const SmallOps &ops, const View &from, const View &to,
             const SmallOp *root)
    : ops(ops), root(root) {
  for (const Extent &size : to.sizes)
    addLoop(size.getFactor(), nullptr);
  written = addPlace(toPlace(to));
  result = traceTensor(from.source, addPlace(toPlace(from)));
}

Place *Trace::addPlace(Place place) {
  place.strides.resize(loops.size());
  return &places.emplace_back(std::move(place));
}

int64_t Trace::addLoop(int64_t extent, const Node *owner) {
  loops.push_back({extent, owner});
  for (Place &place : places)
    place.strides.push_back(0);
  return std::ssize(loops) - 1;
}

/// Leaves `loop` with `inner` iterations, and adds a loop around it.
void Trace::splitLoop(int64_t loop, int64_t inner) {
  int64_t outer = addLoop(loops[loop].extent / inner, loops[loop].sum);
  loops[loop].extent = inner;
  for (Place &place : places)
    place.strides[outer] = place.strides[loop] * inner;
}

/// Returns the indices at which `nest` produces `place`, if they are linear.
std::optional<Trace::Indices> Trace::locate(const Nest &nest,
                                            const Place &place) {
  const Access &write = nest.writes.front().access;
  Indices indices(nest.getNumLoops());
  // Inner axes come first, as a split leaves a loop for the axes around them.
  SmallVector<int64_t> axes = nest.getResultLoops();
  for (int64_t axis : llvm::reverse(axes)) {
    int64_t extent = nest.loops[axis].extent.getFactor();
    int64_t unit = write.strides[axis].getFactor();
    if (extent == 1)
      continue;
    Place &index = indices[axis];
    index.offset = place.offset / unit % extent;
    int64_t lowest = index.offset;
    int64_t highest = index.offset;
    for (int64_t loop = 0; loop < std::ssize(loops); ++loop) {
      int64_t stride = place.strides[loop];
      if (std::abs(stride) < unit || std::abs(stride) >= unit * extent)
        continue;
      int64_t step = stride / unit;
      if (stride % unit != 0)
        return std::nullopt;
      if (std::abs(step) * (loops[loop].extent - 1) >= extent) {
        int64_t room = extent / std::abs(step);
        if (extent % step != 0 || loops[loop].extent % room != 0)
          return std::nullopt;
        splitLoop(loop, room);
      }
      index.strides.resize(loops.size());
      index.strides[loop] = step;
      (step < 0 ? lowest : highest) += step * (loops[loop].extent - 1);
    }
    if (lowest < 0 || highest >= extent)
      return std::nullopt;
  }
  return indices;
}

bool Trace::visitsOnce(const Place &place) const {
  return llvm::all_of(llvm::zip_equal(loops, place.strides), [&](auto pair) {
    auto [loop, stride] = pair;
    return stride != 0 || loop.extent == 1 || (loop.sum && loop.sum != sum);
  });
}

Node *Trace::addNode(Node node) {
  for (Node *operand : node.operands)
    ++operand->uses;
  return &nodes.emplace_back(std::move(node));
}

Node *Trace::traceTensor(Value tensor, const Place *place) {
  auto &earlier = traced[{tensor, sum}];
  for (auto [at, node] : earlier)
    if (*at == *place)
      return node;

  // What is not cheap is computed only once, and sums do not nest.
  const SmallOp *op = ops.lookup(tensor);
  std::optional<Indices> indices;
  if (op && (op == root || op->isCheap() ||
             (!op->isShared && !sum && earlier.empty() && visitsOnce(*place))))
    indices = locate(op->nest, *place);
  Node *node = indices ? traceOp(op->nest, std::move(*indices))
                       : addNode({.kind = Node::Read,
                                  .type = getElementTypeOrSelf(tensor),
                                  .source = tensor,
                                  .place = place});
  traced[{tensor, sum}].emplace_back(place, node);
  return node;
}

Node *Trace::traceOp(const Nest &nest, Indices indices) {
  Node *total = nullptr;
  if (nest.anchor) {
    total = addNode({Node::Sum, nest.init.getType()});
    for (int64_t axis : nest.getLoops(Role::Reduction)) {
      int64_t loop = addLoop(nest.loops[axis].extent.getFactor(), total);
      indices[axis].strides.resize(loops.size());
      indices[axis].strides[loop] = 1;
    }
  }

  // Tracing a read may split loops, which only the trace's own places follow.
  const Formula &formula = total ? nest.head : nest.tail;
  SmallVector<const Place *> reads;
  for (const Element &read : formula.reads) {
    Place *place = addPlace({read.access.offset.getStatic().value_or(0), {}});
    for (auto [index, stride] : llvm::zip_equal(indices, read.access.strides)) {
      place->offset += index.offset * stride.getFactor();
      for (auto [sumOfSteps, step] : llvm::zip(place->strides, index.strides))
        sumOfSteps += step * stride.getFactor();
    }
    reads.push_back(place);
  }

  const Node *outer = std::exchange(sum, total ? total : sum);
  DenseMap<Value, Node *> known;
  for (auto [read, place] : llvm::zip_equal(formula.reads, reads))
    known[read.scalar] = traceTensor(read.access.source, place);
  sum = outer;
  std::optional<Combiner> combiner = nest.getCombiner();
  if (!combiner)
    return traceScalar(formula, nest.writes.front().scalar, known);
  total->operands = {traceScalar(formula, combiner->getTerm(), known)};
  return addNode({Node::Apply,
                  total->type,
                  {total, traceScalar(formula, nest.init, known)}});
}

/// Returns whether `node` is the same for all elements.
static bool isFactor(const Node *node) {
  return node->kind == Node::Constant ||
         (node->kind == Node::Read &&
          llvm::all_of(node->place->strides, [](int64_t s) { return s == 0; }));
}

Node *Trace::traceScalar(const Formula &formula, Value scalar,
                         DenseMap<Value, Node *> &known) {
  scalar = formula.resolve(scalar);
  if (Node *node = known.lookup(scalar))
    return node;
  // Each use of a constant is a node, so that two formulas are the same even
  // if two constants happen to be equal in one of them.
  if (TypedAttr value; matchPattern(scalar, m_Constant(&value)))
    return addNode(
        {.kind = Node::Constant, .type = scalar.getType(), .constant = value});
  if (std::optional<View> element = getFixedElement(scalar))
    return addNode({.kind = Node::Read,
                    .type = scalar.getType(),
                    .source = element->source,
                    .place = addPlace({toPlace(*element).offset, {}})});

  Node node{Node::Apply, scalar.getType(), {}, scalar.getDefiningOp()};
  for (Value operand : node.op->getOperands())
    node.operands.push_back(traceScalar(formula, operand, known));
  if (node.op->hasTrait<OpTrait::IsCommutative>() &&
      isFactor(node.operands.front()) &&
      node.operands.back()->kind != Node::Constant)
    std::swap(node.operands.front(), node.operands.back());
  return known[scalar] = addNode(std::move(node));
}
