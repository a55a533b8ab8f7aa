//===- Passes.cpp - From a model to linalg --------------------------------===//

#include "ingot/Import/Passes.h"

#include "ingot/Normalize/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

void ingot::addImportPasses(OpPassManager &pm,
                            ArrayRef<std::string> dimensions) {
  pm.addPass(createSelectEntryPass());
  pm.addPass(createDeclareInterfacePass({llvm::to_vector(dimensions)}));
  pm.addPass(createRaiseBuffersPass());
  pm.addPass(createCheckModelPass());
  pm.addNestedPass<func::FuncOp>(createDropSignednessPass());
  pm.addNestedPass<func::FuncOp>(createWidenIntegersPass());
  pm.addNestedPass<func::FuncOp>(createLowerTosaPass());
  pm.addPass(createRefineShapesPass());
}
