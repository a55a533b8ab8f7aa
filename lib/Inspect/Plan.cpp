//===- Plan.cpp - What the compiler made of a model -----------------------===//

#include "ingot/Inspect/Plan.h"

#include "Arena.h"
#include "Fallback.h"
#include "ingot/Analysis/InputDependence.h"
#include "ingot/Analysis/NodeNames.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Nest/Nest.h"
#include "ingot/Profile/Probes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::inspect;

std::vector<std::vector<size_t>> Plan::groupByKernel() const {
  std::vector<std::vector<size_t>> uses(kernels.size());
  for (auto [index, dispatch] : llvm::enumerate(dispatches))
    uses[dispatch.kernel].push_back(index);
  return uses;
}

void PlanRecorder::noteNodes(ModuleOp module) {
  auto entry = module.lookupSymbol<func::FuncOp>("main");
  if (!entry)
    return;
  InputDependence dependence(entry);
  DenseMap<Value, size_t> producers;
  entry.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!dependence.isComputedBy(op))
      return;
    std::string name = getNodeName(op->getLoc());
    auto [known, isNew] = numbers.try_emplace(name, nodes.size());
    if (isNew)
      nodes.push_back({name});
    size_t number = known->second;
    for (Value operand : op->getOperands()) {
      while (auto view = operand.getDefiningOp<ViewOp>())
        operand = view.getSource();
      if (auto producer = producers.find(operand);
          producer != producers.end() && producer->second < number &&
          !nodes[producer->second].reader)
        nodes[producer->second].reader = number;
    }
    for (Value result : op->getResults())
      producers[result] = number;
  });
}

/// Constants, sizes and destinations are shared, and keep the location of
/// whichever node needed them first.
static bool belongsToItsNode(Operation *op) {
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    return generic.getNumDpsInputs() != 0;
  return !op->hasTrait<OpTrait::ConstantLike>() &&
         !isa<FusedOp, ViewOp, WeightOp, tensor::EmptyOp, tensor::DimOp,
              linalg::FillOp>(op) &&
         !llvm::all_of(op->getResultTypes(), llvm::IsaPred<IndexType>);
}

static void addMembers(Location loc, llvm::StringSet<> &seen,
                       std::vector<Member> &members) {
  // A rewrite that merges nodes fuses their locations.
  if (auto merged = dyn_cast<FusedLoc>(loc)) {
    for (Location part : merged.getLocations())
      addMembers(part, seen, members);
  } else if (std::string name = getNodeName(loc);
             !name.empty() && seen.insert(name).second) {
    members.push_back({name});
  }
}

void PlanRecorder::addAbsorbedNodes() {
  std::vector<Dispatch *> homes(nodes.size());
  for (Group &group : llvm::reverse(groups))
    for (const Member &member : group.dispatch.members)
      if (auto number = numbers.find(member.node); number != numbers.end())
        homes[number->second] = &group.dispatch;
  for (size_t number : llvm::reverse(llvm::seq(nodes.size()))) {
    const auto &[name, reader] = nodes[number];
    if (homes[number] || !reader || !homes[*reader])
      continue;
    homes[number] = homes[*reader];
    if (!name.empty())
      homes[number]->members.push_back({name, /*isAbsorbed=*/true});
  }
  for (Group &group : groups)
    llvm::sort(
        group.dispatch.members, [&](const Member &lhs, const Member &rhs) {
          return std::pair(numbers.lookup(lhs.node), StringRef(lhs.node)) <
                 std::pair(numbers.lookup(rhs.node), StringRef(rhs.node));
        });
}

void PlanRecorder::noteGroups(ModuleOp module) {
  module.walk([&](FusedOp fused) {
    Group group{{.node = getNodeName(fused.getLoc())}};
    if (std::optional<Nest> nest = Nest::ofKernel(*fused.getBody()))
      group.dispatch.loops = describeLoops(*nest);
    ScheduleAttr schedule = fused.getScheduleAttr();
    if (!schedule || schedule.getKind() == KernelKind::Generic)
      group.fallback = explainFallback(*fused.getBody());
    llvm::StringSet<> seen;
    fused->walk([&](Operation *op) {
      if (belongsToItsNode(op))
        addMembers(op->getLoc(), seen, group.dispatch.members);
    });
    fused->setLoc(
        OpaqueLoc::get(groups.size(), TypeID::get<Plan>(), fused.getLoc()));
    groups.push_back(std::move(group));
  });
  addAbsorbedNodes();
}

Plan PlanRecorder::finish(ModuleOp module) && {
  Plan plan;
  auto host = module.lookupSymbol<func::FuncOp>("main");
  SymbolTable symbols(module);
  llvm::StringMap<size_t> kernels;
  host.walk([&](DispatchOp op) {
    // A later stage may add a dispatch of its own, such as a copy.
    Group group{{.node = getNodeName(op.getLoc())}};
    if (auto tag = op.getLoc()->findInstanceOf<OpaqueLoc>())
      group = groups[tag.getUnderlyingLocation()];
    auto [known, isNew] = kernels.try_emplace(op.getKernel(), kernels.size());
    group.dispatch.kernel = known->second;
    plan.dispatches.push_back(std::move(group.dispatch));
    if (!isNew)
      return;
    ScheduleAttr schedule = getIngotDialect(op.getContext())
                                .getKernelAttrHelper()
                                .getAttr(symbols.lookup(op.getKernel()));
    KernelKind kind = schedule ? schedule.getKind() : KernelKind::Generic;
    if (kind == KernelKind::Generic && group.fallback.empty())
      group.fallback = "It has no tuned schedule.";
    plan.kernels.push_back({op.getKernel().str(),
                            stringifyKernelKind(kind).str(),
                            kind == KernelKind::Generic ? group.fallback : ""});
  });
  plan.arena = readArena(host);
  return plan;
}
