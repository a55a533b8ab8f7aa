//===- Passes.cpp - Lower arithmetic to instructions ----------------------===//

#include "ingot/Math/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

void ingot::addMathPasses(OpPassManager &pm) {
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createGuardDivisorsPass());
  functions.addPass(createInterleaveProductsPass());
  functions.addPass(createWidenFloatsPass());
  functions.addPass(createExpandFunctionsPass());
  functions.addPass(createExpandTruncationPass());
  functions.addPass(createExpandMinMaxPass());
  functions.addPass(createExpandConversionsPass());
  functions.addPass(createCarryBF16AsI16Pass());
  functions.addPass(createVerifyArithmeticPass());
}
