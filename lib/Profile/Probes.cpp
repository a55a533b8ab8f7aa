//===- Probes.cpp - Calls that mark each kernel's start -------------------===//

#include "ingot/Profile/Probes.h"

#include "ingot/Analysis/NodeNames.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Fuse/Chain.h"
#include "ingot/Nest/Nest.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// Builds, before a group, the arithmetic that counts its work.
class WorkCounter {
public:
  explicit WorkCounter(FusedOp fused)
      : fused(fused), b(fused.getLoc(), fused) {}

  /// Returns the operations, the bytes of weights and the other bytes.
  SmallVector<Value> count(ArrayRef<Nest> nests);

private:
  Value build(const Extent &extent);
  Value add(Value lhs, Value rhs) {
    return b.createOrFold<arith::AddIOp>(lhs, rhs);
  }
  Value countOperations(const Nest &nest);
  Value countBytes(Value tensor, const Extent &touched);
  void countAccess(const Nest &nest, const Access &access, Value &weights,
                   Value &others);

  FusedOp fused;
  ImplicitLocOpBuilder b;
};
} // namespace

/// A size that arises inside the group is not known before it, and counts as 0.
Value WorkCounter::build(const Extent &extent) {
  bool isLate = llvm::any_of(extent.getAtoms(), [&](Extent::Atom atom) {
    return fused->isAncestor(atom.value.getParentRegion()->getParentOp()) ||
           atom.value.getDefiningOp() == fused;
  });
  return b.createOrFold<arith::IndexCastOp>(
      b.getI64Type(), (isLate ? 0 : extent).buildValue(b, b.getLoc()));
}

/// Counts only the multiplications and additions of sums of products, as the
/// peak of a processor does.
Value WorkCounter::countOperations(const Nest &nest) {
  auto iterations = [&](Role role) {
    return product(nest.getExtents(nest.getLoops(role)));
  };
  Extent outer = iterations(Role::Parallel) * 2;
  if (isa_and_present<AttentionOp>(nest.anchor)) {
    Extent scores = outer * iterations(Role::Query) * iterations(Role::Key);
    return add(build(scores * iterations(Role::Depth)),
               build(scores * iterations(Role::Feature)));
  }
  std::optional<Combiner> combiner = nest.getCombiner();
  bool multiplies = combiner && isa_and_present<arith::MulFOp, arith::MulIOp>(
                                    combiner->getTerm().getDefiningOp());
  return build(multiplies ? outer * iterations(Role::Reduction) : 0);
}

/// Windows overlap, so no more counts than the tensor has.
Value WorkCounter::countBytes(Value tensor, const Extent &touched) {
  Extent bytes = getElementBytes(getElementTypeOrSelf(tensor));
  return b.createOrFold<arith::MinSIOp>(
      build(touched * bytes), build(product(getShape(tensor)) * bytes));
}

/// Adds the bytes that `access` touches to `weights` or to `others`.
void WorkCounter::countAccess(const Nest &nest, const Access &access,
                              Value &weights, Value &others) {
  Extent touched = 1;
  for (auto [index, loop] : llvm::enumerate(nest.loops))
    if (access.variesAlong(static_cast<int64_t>(index)))
      touched = touched * loop.extent;
  Value &total = access.source.getDefiningOp<WeightOp>() ? weights : others;
  total = add(total, countBytes(access.source, touched));
}

SmallVector<Value> WorkCounter::count(ArrayRef<Nest> nests) {
  Value operations = build(0);
  Value weights = operations;
  Value others = operations;
  // What is no nest, such as a concatenation, reads about what it writes.
  if (nests.empty()) {
    for (Value result : fused.getBody()->getTerminator()->getOperands())
      others = add(others, countBytes(result, product(getShape(result))));
    return {operations, weights, add(others, others)};
  }

  for (const Element &write : nests.back().writes)
    countAccess(nests.back(), write.access, weights, others);
  for (const Nest &nest : nests) {
    operations = add(operations, countOperations(nest));
    SmallVector<Access> reads = nest.head.getAccesses();
    llvm::append_range(reads, nest.tail.getAccesses());
    llvm::append_range(reads, nest.operands);
    // What the links of a chain pass on stays in cache.
    for (const Access &read : reads)
      if (read.source && Value(read.source).getParentBlock() != fused.getBody())
        countAccess(nest, read, weights, others);
  }
  return {operations, weights, others};
}

/// Returns the nest of `fused`, those of its links, or none.
static SmallVector<Nest, 0> readNestsOfGroup(FusedOp fused) {
  SmallVector<Nest, 0> nests;
  if (std::optional<Chain> chain = Chain::ofKernel(*fused.getBody()))
    for (ChainLink &link : chain->links)
      nests.push_back(std::move(link.nest));
  else if (std::optional<Nest> nest = Nest::ofKernel(*fused.getBody()))
    nests.push_back(std::move(*nest));
  return nests;
}

std::string ingot::describeLoops(const Nest &nest) {
  std::string text;
  bool isReducing = false;
  for (const Loop &loop : nest.loops) {
    if (!loop.indexesResults() && !std::exchange(isReducing, true))
      text += " over ";
    else if (!text.empty())
      text += 'x';
    text +=
        loop.extent.isStatic() ? std::to_string(loop.extent.getFactor()) : "?";
  }
  return text;
}

std::vector<Site> ingot::addProbes(ModuleOp module) {
  MLIRContext *context = module.getContext();
  context->loadDialect<LLVM::LLVMDialect>();
  auto b = OpBuilder::atBlockEnd(module.getBody());
  auto probe = LLVM::LLVMFuncOp::create(
      b, module.getLoc(), kProbeName,
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(context),
                                  SmallVector<Type>(4, b.getI64Type())));
  auto addCall = [&](Operation *before, int64_t site, SmallVector<Value> work) {
    b.setInsertionPoint(before);
    Value number = arith::ConstantIntOp::create(b, before->getLoc(), site, 64);
    work.insert(work.begin(), number);
    work.resize(probe.getNumArguments(), number);
    LLVM::CallOp::create(b, before->getLoc(), probe, work);
  };

  std::vector<Site> sites;
  module.walk([&](Operation *op) {
    if (isa<func::ReturnOp>(op))
      addCall(op, -1, {});
    auto fused = dyn_cast<FusedOp>(op);
    if (!fused || isa<FusedOp>(fused->getParentOp()))
      return;
    SmallVector<Nest, 0> nests = readNestsOfGroup(fused);
    addCall(fused, std::ssize(sites), WorkCounter(fused).count(nests));
    sites.push_back(
        {.node = getNodeName(fused.getLoc()),
         .loops = llvm::join(llvm::map_range(nests, describeLoops), ", ")});
  });
  return sites;
}

void ingot::nameKernels(ModuleOp module, MutableArrayRef<Site> sites) {
  int64_t site = -1;
  module.walk([&](Operation *op) {
    if (auto probe = dyn_cast<LLVM::CallOp>(op))
      site = getConstantIntValue(probe.getOperand(0)).value_or(-1);
    else if (auto dispatch = dyn_cast<DispatchOp>(op); dispatch && site >= 0)
      sites[site].kernel = dispatch.getKernel();
  });
}
