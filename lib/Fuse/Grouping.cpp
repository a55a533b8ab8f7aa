//===- Grouping.cpp - Decide what fuses -----------------------------------===//

#include "Grouping.h"

#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <deque>

using namespace mlir;
using namespace mlir::ingot;

/// The most ops in a group. Past this a kernel spills registers anyway, and the
/// limit keeps fusion linear on long chains.
static constexpr size_t kMaxMembers = 48;

/// The shortest that fusion may cut an anchor's innermost loop: the widest
/// vector of f32 on any target.
static constexpr int64_t kMinInnermostExtent = 16;

static Value getViewed(Value tensor) {
  auto view = tensor.getDefiningOp<ViewOp>();
  return view ? view.getSource() : tensor;
}

/// Returns whether `joined` can still be vectorized as well as `original`.
static bool keepsVectors(const Nest &original, const Nest &joined) {
  int64_t loop = joined.getInnermostLoop();
  const Extent &extent = joined.loops[loop].extent;
  if (extent != original.loops[original.getInnermostLoop()].extent &&
      extent.estimate() < kMinInnermostExtent && original.anchor)
    return false;
  return extent == 1 || llvm::all_of(joined.writes, [&](const Element &write) {
           return write.access.strides[loop] == 1;
         });
}

namespace {
class Grouper {
public:
  void visit(Operation *op);
  SmallVector<Group, 0> finish();

private:
  struct Node : Group {
    /// Whether nothing has read the group, so that it can still move later.
    bool isOpen = true;
  };

  Node *getProducer(Value tensor) {
    return owners.lookup(getViewed(tensor).getDefiningOp());
  }
  Node *findHost(Operation *op, const Nest &nest);
  bool isUsedOutside(Value tensor, const Node *node,
                     const Node *other = nullptr);
  bool gathersFrom(const Nest &nest, const Node *node);
  bool inlineOneProducer(Node &node);

  std::deque<Node> nodes;
  DenseMap<Operation *, Node *> owners;
};
} // namespace

/// Returns whether `nest` reads a result of `node` at computed positions.
bool Grouper::gathersFrom(const Nest &nest, const Node *node) {
  return llvm::any_of(
      llvm::concat<Operation *const>(nest.head.ops, nest.tail.ops),
      [&](Operation *op) {
        return isa<tensor::ExtractOp>(op) &&
               getProducer(op->getOperand(0)) == node;
      });
}

/// Adds the elementwise `nest` to the group of one of its inputs, and returns
/// it.
Grouper::Node *Grouper::findHost(Operation *op, const Nest &nest) {
  SetVector<Node *> producers;
  for (const Element &read : nest.tail.reads)
    if (Node *node =
            read.access.source ? getProducer(read.access.source) : nullptr)
      if (node->isOpen && node->members.size() < kMaxMembers &&
          !gathersFrom(nest, node))
        producers.insert(node);

  // An anchor is the better host, as an elementwise group can still be inlined.
  // After that, the later group leaves the fewest results waiting in memory.
  SmallVector<Node *> candidates(producers.takeVector());
  llvm::sort(candidates, [](Node *lhs, Node *rhs) {
    if ((lhs->nest.anchor == nullptr) != (rhs->nest.anchor == nullptr))
      return lhs->nest.anchor != nullptr;
    return rhs->members.back()->isBeforeInBlock(lhs->members.back());
  });
  for (Node *node : candidates) {
    Nest joined = node->nest;
    if (failed(joined.appendConsumer(nest)))
      continue;
    joined.coalesce();
    if (!keepsVectors(node->nest, joined))
      continue;
    node->nest = std::move(joined);
    return node;
  }
  return nullptr;
}

void Grouper::visit(Operation *op) {
  if (isa<ViewOp>(op))
    return;
  Node *node = nullptr;
  if (std::optional<Nest> nest = Nest::of(op)) {
    nest->coalesce();
    node = nest->anchor ? nullptr : findHost(op, *nest);
    if (!node)
      node = &nodes.emplace_back(Group{std::move(*nest), {}});
    node->members.push_back(op);
    owners[op] = node;
  }
  op->walk([&](Operation *user) {
    for (Value operand : user->getOperands())
      if (Node *producer = getProducer(operand); producer && producer != node)
        producer->isOpen = false;
  });
}

/// Returns whether an op outside `node` and `other` uses `tensor`.
bool Grouper::isUsedOutside(Value tensor, const Node *node, const Node *other) {
  return llvm::any_of(tensor.getUsers(), [&](Operation *user) {
    if (isa<ViewOp>(user))
      return isUsedOutside(user->getResult(0), node, other);
    Node *owner = owners.lookup(user);
    return !owner || (owner != node && owner != other);
  });
}

bool Grouper::inlineOneProducer(Node &node) {
  SetVector<Node *> producers;
  node.nest.forEachAccess([&](Access &access) {
    if (Node *producer = access.source ? getProducer(access.source) : nullptr)
      producers.insert(producer);
  });
  for (Node *producer : producers) {
    if (producer->nest.anchor || producer == &node ||
        producer->nest.writes.size() != 1 ||
        producer->members.size() + node.members.size() > kMaxMembers ||
        isUsedOutside(producer->nest.writes.front().access.source, producer,
                      &node))
      continue;
    Nest joined = node.nest;
    if (failed(joined.inlineProducer(producer->nest)))
      continue;
    joined.coalesce();
    if (!keepsVectors(node.nest, joined))
      continue;
    node.nest = std::move(joined);
    for (Operation *member : producer->members)
      owners[member] = &node;
    node.members.insert(node.members.begin(), producer->members.begin(),
                        producer->members.end());
    producer->members.clear();
    return true;
  }
  return false;
}

SmallVector<Group, 0> Grouper::finish() {
  for (Node &node : nodes) {
    Nest &nest = node.nest;
    llvm::erase_if(nest.writes, [&](const Element &write) {
      return !isUsedOutside(write.access.source, &node);
    });
    if (nest.writes.empty())
      node.members.clear();
    else
      nest.coalesce();
  }
  for (Node &node : nodes)
    while (!node.members.empty() && inlineOneProducer(node))
      continue;

  SmallVector<Group, 0> groups;
  for (Node &node : nodes)
    if (!node.members.empty())
      groups.push_back({std::move(node.nest), std::move(node.members)});
  return groups;
}

SmallVector<Group, 0> ingot::formGroups(Block &block) {
  Grouper grouper;
  for (Operation &op : block)
    grouper.visit(&op);
  return grouper.finish();
}
