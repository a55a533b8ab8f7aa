//===- SmallOps.cpp - The ops that jobs may take over ---------------------===//

#include "SmallOps.h"

#include "Pieces.h"
#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::batch;

/// A job computes one row at a time and adds its terms one after another. Past
/// a product of two 32x32 matrices, or this many terms, register tiles and
/// partial sums win by more than a dispatch and a copy cost.
static constexpr int64_t kMaxSmallProducts = 32 * 32 * 32;
static constexpr int64_t kMaxSmallTerms = 128;

/// About a store, a load and their share of a descriptor.
static constexpr int64_t kCheapCycles = 7;

/// The most ops in a job, cheap ones aside. It bounds the depth of recursion.
static constexpr int64_t kMaxJobOps = 256;

bool SmallOp::isCheap() const { return cost <= kCheapCycles; }

std::optional<View> batch::getFixedElement(Value scalar) {
  auto extract = scalar.getDefiningOp<tensor::ExtractOp>();
  if (!extract || !hasVectorizableElements(scalar.getType()))
    return std::nullopt;
  View view = View::of(extract.getTensor());
  for (auto [axis, index] : llvm::enumerate(extract.getIndices())) {
    std::optional<int64_t> at = Extent::of(index).getStatic();
    if (!at || *at < 0 || *at >= view.sizes[axis].getFactor())
      return std::nullopt;
    view = view.slice(static_cast<int64_t>(axis), *at, 1);
  }
  return isStatic(view) ? std::optional(view) : std::nullopt;
}

/// Returns whether a job can get `scalar`, which `generic` uses.
static bool isAvailable(Value scalar, linalg::GenericOp generic) {
  if (matchPattern(scalar, m_Constant()))
    return hasVectorizableElements(scalar.getType());
  return scalar.getParentBlock() == generic.getBody() ||
         getFixedElement(scalar);
}

/// Returns whether a job can say `op`, whose nest is `nest`.
static bool isExpressible(linalg::GenericOp op, const Nest &nest) {
  if (nest.writes.size() != 1 ||
      !isStatic(nest.getView(nest.writes.front().access)))
    return false;
  for (const Element &read :
       llvm::concat<const Element>(nest.head.reads, nest.tail.reads))
    if (!read.access.source || !read.access.bounds.empty() ||
        !isStatic(nest.getView(read.access)))
      return false;
  for (Operation &scalarOp : *op.getBody())
    if (scalarOp.getNumResults() > 1 ||
        isa<tensor::ExtractOp, CheckedIndexOp>(scalarOp) ||
        !llvm::all_of(scalarOp.getOperands(),
                      [&](Value scalar) { return isAvailable(scalar, op); }))
      return false;
  return !nest.anchor ||
         (nest.getCombiner() && isAvailable(nest.init, op) &&
          isa<arith::AddFOp, arith::AddIOp>(nest.headResult.getDefiningOp()));
}

static bool isSmall(const Nest &nest) {
  int64_t elements =
      product(nest.getExtents(nest.getResultLoops())).getFactor();
  int64_t terms =
      product(nest.getExtents(nest.getLoops(Role::Reduction))).getFactor();
  if (elements == 0 || terms == 0)
    return false;
  if (nest.anchor)
    return terms <= kMaxSmallTerms && elements <= kMaxSmallProducts / terms;
  // A fill costs the same anywhere.
  return elements <= kMaxSmallElements || nest.tail.reads.empty();
}

void SmallOps::findCandidates(Block &block) {
  // The results of other anchors and of their tails. An op that reads one of
  // them whole runs in the anchor's registers, which no job can beat.
  DenseSet<Value> anchored;
  auto joinsAnchor = [&](const Nest &nest) {
    return llvm::any_of(nest.tail.reads, [&](const Element &read) {
      return anchored.contains(read.access.source) &&
             product(nest.getView(read.access).sizes) ==
                 product(getShape(read.access.source));
    });
  };

  for (Operation &op : block) {
    std::optional<Nest> nest = Nest::of(&op);
    if (!nest)
      continue;
    nest->coalesce();
    auto generic = dyn_cast<linalg::GenericOp>(op);
    bool isTail = joinsAnchor(*nest);
    if (isTail || !generic || !isExpressible(generic, *nest) ||
        !isSmall(*nest)) {
      if (isTail || nest->anchor)
        anchored.insert_range(op.getResults());
      continue;
    }
    int64_t cost =
        nest->anchor ? kCheapCycles + 1 : nest->tail.estimateCycles();
    for (const Element &read : nest->tail.reads)
      if (const SmallOp *producer = lookup(read.access.source))
        cost += std::min(producer->cost, kCheapCycles);
    ops[op.getResult(0)] = &candidates.emplace_back(SmallOp{
        op.getResult(0), std::move(*nest), std::ssize(candidates), cost});
  }
}

void SmallOps::findReaders() {
  // A job is named by the operand that is its piece, or else by its last op.
  using JobName = const void *;
  DenseMap<Operation *, JobName> jobs;
  DenseMap<JobName, int64_t> sizes;
  for (SmallOp &op : llvm::reverse(candidates)) {
    SmallVector<OpOperand *> uses(
        llvm::make_pointer_range(op.result.getUses()));
    JobName job = nullptr;
    bool isWanted = true;
    while (isWanted && !uses.empty()) {
      OpOperand *use = uses.pop_back_val();
      Operation *user = use->getOwner();
      if (isa<ViewOp>(user)) {
        llvm::append_range(uses, llvm::make_pointer_range(user->getUses()));
        continue;
      }
      bool isPiece =
          user->getBlock() == op.result.getParentBlock() &&
          (user->hasTrait<OpTrait::ReturnLike>() || isAssembly(user));
      JobName reader = isPiece ? use : jobs.lookup(user);
      isWanted = reader != nullptr;
      op.isShared |= job && job != reader;
      job = reader;
    }
    if (!isWanted || !job) {
      forget(op.result);
      continue;
    }
    if (!op.isShared && !op.isCheap())
      op.isShared = ++sizes[job] > kMaxJobOps;
    jobs[op.result.getDefiningOp()] = op.isShared ? &op : job;
  }
}

SmallOps::SmallOps(Block &block) {
  findCandidates(block);
  findReaders();
}
