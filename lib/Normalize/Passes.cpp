//===- Passes.cpp - Passes that reach the normal form ---------------------===//

#include "ingot/Normalize/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

void ingot::addNormalizePasses(OpPassManager &pm) {
  OpPassManager &functions = pm.nest<func::FuncOp>();
  // Constants become weights first, so that upstream does not fold them slowly.
  functions.addPass(createGeneralizePass());
  functions.addPass(createConvertElementwiseToLinalgPass());
  functions.addPass(createLowerAffinePass());
  functions.addPass(createRestateSizesPass());
  // Equal sums of sizes must be one value before views compare them.
  functions.addPass(createMergeDuplicatesPass());
  functions.addPass(createAssertSizesPass());
  functions.addPass(createFlattenBranchesPass());
  functions.addPass(createGuardIndicesPass());
  functions.addPass(createFormViewsPass());
  functions.addPass(createSimplifyGenericsPass());
  functions.addPass(createMergeDuplicatesPass());
}
