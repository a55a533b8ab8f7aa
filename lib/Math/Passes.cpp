//===- Passes.cpp - Passes of lib/Math ------------------------------------===//

#include "ingot/Math/Passes.h"

using namespace mlir;

void ingot::addMathPasses(OpPassManager &pm) {}
