//===- Passes.cpp - The raising stage -------------------------------------===//

#include "ingot/Raise/Passes.h"

#include "mlir/Pass/PassManager.h"

using namespace mlir;

void ingot::addRaisePasses(OpPassManager &pm) {
  pm.addPass(createRaiseSoftmaxPass());
  pm.addPass(createRaiseNormPass());
  pm.addPass(createRaiseAttentionPass());
}
