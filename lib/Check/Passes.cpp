//===- Passes.cpp - The way to the generic path ---------------------------===//

#include "ingot/Check/Passes.h"

#include "ingot/Fuse/Passes.h"
#include "ingot/Pipeline/Passes.h"
#include "ingot/Raise/Passes.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

void ingot::addReferencePasses(OpPassManager &pm) {
  pm.addPass(createDecomposePass());
  pm.addPass(createJitterPass());
  pm.addNestedPass<func::FuncOp>(createIsolatePass());
  pm.addPass(createRecordStagePass({"schedule"}));
}
