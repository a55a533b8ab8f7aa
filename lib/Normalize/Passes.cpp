//===- Passes.cpp - Passes of lib/Normalize -------------------------------===//

#include "ingot/Normalize/Passes.h"

using namespace mlir;
