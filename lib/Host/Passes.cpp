//===- Passes.cpp - The host function and its C interface -----------------===//

#include "ingot/Host/Passes.h"

#include "ingot/Normalize/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/Vector/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

void ingot::addHostBufferPasses(OpPassManager &pm) {
  pm.addPass(createSymbolDCEPass());
  // Sizes are compared as values, both here and in the arena.
  pm.addNestedPass<func::FuncOp>(createMergeDuplicatesPass());
  pm.addPass(createBufferizeHostPass());
}

void ingot::addPlanPasses(OpPassManager &pm, bool poisonArena) {
  pm.addPass(createDistributeTasksPass());
  pm.addPass(createHoistScratchPass());
  pm.addPass(createAddStatusPass());
  pm.addNestedPass<func::FuncOp>(createMergeDuplicatesPass());
  pm.addPass(createPlanArenaPass({.gaps = poisonArena}));
  pm.addPass(createDeallocatePass());
  pm.addPass(createGuardSizesPass());
  pm.addNestedPass<func::FuncOp>(createMergeDuplicatesPass());
}

void ingot::addDispatchPasses(OpPassManager &pm, bool poisonArena) {
  // No later pass makes a buffer, or changes when one is in use.
  pm.addPass(createVerifyMemoryPass());
  pm.addPass(createLowerAllocationsPass());

  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createExpandCheckedIndexPass());
  functions.addPass(createExpandCopiesPass());
  functions.addPass(vector::createLowerVectorMultiReductionPass());
  functions.addPass(vector::createLowerVectorMaskPass());
  functions.addPass(createConvertVectorToSCFPass(
      VectorTransferToSCFOptions().enableFullUnroll()));
  functions.addPass(memref::createExpandOpsPass());
  functions.addPass(memref::createExpandStridedMetadataPass());
  functions.addPass(createLowerAffinePass());
  functions.addPass(createHoistAllocasPass());
  functions.addPass(
      createConvertVectorToLLVMPass({.reassociateFPReductions = true}));
  functions.addPass(createSCFToControlFlowPass());
  functions.addPass(createLowerAssertionsPass());

  if (poisonArena)
    pm.addPass(createPoisonArenaPass());
  pm.addPass(createLowerDispatchesPass());
}

void ingot::addEntryPointPasses(OpPassManager &pm) {
  pm.addPass(createAddEntryPointsPass());
  pm.addPass(createPruneResultsPass());
  pm.addPass(createConvertToLLVMDialectPass());
  pm.addPass(createVerifyStackPass());
}
