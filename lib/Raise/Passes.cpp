//===- Passes.cpp - The raising stage -------------------------------------===//

#include "ingot/Raise/Passes.h"

#include "ingot/Fold/Passes.h"
#include "ingot/Normalize/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

void ingot::addRaisePasses(OpPassManager &pm) {
  // Before folding, which would store narrow weights as floats.
  pm.addPass(createInlineWideningPass());
  pm.addPass(createFactorScalesPass());
  // Folding comes early, since an epsilon or a count may be computed. What it
  // finds to be a splat has to become a scalar before the matchers look.
  pm.addPass(createFoldConstantsPass());
  // The checks are not added again: one on a flat position would hide that
  // neighbouring lanes read neighbouring elements.
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createGeneralizePass());
  functions.addPass(createFormViewsPass());
  functions.addPass(createSimplifyGenericsPass());
  functions.addPass(createMergeDuplicatesPass());
  pm.addPass(createRaiseSoftmaxPass());
  pm.addPass(createRaiseNormPass());
  pm.addPass(createRaiseAttentionPass());
  // Only now, as it hides from the matchers that two ops read one tensor.
  pm.addPass(createInlineWideningPass({.everywhere = true}));
  pm.addPass(createComposeLayersPass());
  pm.addPass(createHoistSlicesPass());
  pm.addPass(createWidenSumsPass());
  // Narrowing changes the loops that the tables span, so it comes before them.
  pm.addPass(createNarrowReductionsPass());
  pm.addPass(createTabulateIndicesPass());
}
