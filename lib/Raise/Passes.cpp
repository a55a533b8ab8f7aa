//===- Passes.cpp - Passes of lib/Raise -----------------------------------===//

#include "ingot/Raise/Passes.h"

using namespace mlir;

void ingot::addRaisePasses(OpPassManager &pm) {}
