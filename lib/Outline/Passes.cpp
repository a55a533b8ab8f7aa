//===- Passes.cpp - Passes of lib/Outline ---------------------------------===//

#include "ingot/Outline/Passes.h"

using namespace mlir;
