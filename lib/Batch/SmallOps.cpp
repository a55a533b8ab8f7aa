//===- SmallOps.cpp - The ops that jobs may take over ---------------------===//

#include "SmallOps.h"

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

/// The longest chain of ops in a job, which bounds the depth of recursion.
static constexpr int64_t kMaxJobDepth = 256;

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
    ops[op.getResult(0)] = &candidates.emplace_back(
        SmallOp{op.getResult(0), std::move(*nest), cost});
  }
}

SmallVector<OpOperand *> batch::getUsesThroughViews(Value tensor) {
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : tensor.getUses()) {
    if (auto view = dyn_cast<ViewOp>(use.getOwner()))
      uses.append(getUsesThroughViews(view));
    else
      uses.push_back(&use);
  }
  return uses;
}

void SmallOps::findReaders() {
  struct Reader {
    /// The operand that is the job's piece, or else the job's last op.
    const void *job = nullptr;
    int64_t depth = 0;
  };
  DenseMap<Operation *, Reader> readers;
  for (SmallOp &op : llvm::reverse(candidates)) {
    Reader own;
    bool isWanted = true;
    bool hasSeveralJobs = false;
    int64_t elementsRead = 0;
    for (OpOperand *use : getUsesThroughViews(op.result)) {
      Reader reader =
          isPiece(*use) ? Reader{use} : readers.lookup(use->getOwner());
      isWanted &= reader.job != nullptr;
      hasSeveralJobs |= own.job && own.job != reader.job;
      own = {reader.job, std::max(own.depth, reader.depth + 1)};
      elementsRead += product(getShape(use->get())).getFactor();
    }
    if (!isWanted || !own.job) {
      forget(op.result);
      continue;
    }
    // Jobs that each take a slice compute no more than the op did.
    op.isShared = own.depth > kMaxJobDepth ||
                  (hasSeveralJobs &&
                   elementsRead > product(getShape(op.result)).getFactor());
    readers[op.result.getDefiningOp()] = op.isShared ? Reader{&op} : own;
  }
}

SmallOps::SmallOps(Block &block) {
  for (Operation &op : block)
    if (isAssembly(&op) || &op == block.getTerminator())
      assemblies.insert(&op);
  findCandidates(block);
  findReaders();
}
