//===- Passes.cpp - Passes of lib/Host ------------------------------------===//

#include "ingot/Host/Passes.h"

using namespace mlir;

void ingot::addPlanPasses(OpPassManager &pm) {}
void ingot::addLLVMPasses(OpPassManager &pm) {}
