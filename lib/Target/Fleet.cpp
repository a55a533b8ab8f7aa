//===- Fleet.cpp - One output for several processors ----------------------===//

#include "ingot/Target/Fleet.h"

using namespace mlir;
using namespace mlir::ingot;

SmallVector<Target, 0> ingot::getFleetLevels() {
  SmallVector<Target, 0> levels;
  for (const char *name : {"x86-64-v4", "x86-64-v3"})
    levels.push_back(llvm::cantFail(Target::choose({name})));
  return levels;
}

FailureOr<SmallVector<ModuleOp>> ingot::findLevels(ModuleOp module) {
  FailureOr<Target> target = Target::of(module);
  if (failed(target))
    return failure();
  if (!isFleet(*target))
    return SmallVector<ModuleOp>{module};

  auto isLevel = [](Operation &op, const Target &level) {
    return isa<ModuleOp>(op) &&
           static_cast<std::optional<Target>>(Target::of(&op)) == level;
  };
  if (!llvm::equal(*module.getBody(), getFleetLevels(), isLevel))
    return emitError(module.getLoc(), "expected one module for each level of ")
           << target->name << ", the best first";
  return llvm::to_vector(module.getOps<ModuleOp>());
}

FailureOr<ModuleOp> ingot::findHostLevel(ModuleOp module, StringRef cpu) {
  FailureOr<SmallVector<ModuleOp>> levels = findLevels(module);
  if (failed(levels))
    return failure();
  int64_t widest = llvm::cantFail(Target::choose({})).vectorBytes;
  for (auto [level, target] : llvm::zip(*levels, getFleetLevels()))
    if (!cpu.empty() || target.vectorBytes <= widest)
      return level;
  return levels->back();
}

bool ingot::isInFleet(Operation *op) {
  auto outer = op->getParentOfType<ModuleOp>()->getParentOfType<ModuleOp>();
  if (!outer)
    return false;
  std::optional<Target> target = Target::of(outer);
  return target && isFleet(*target);
}
