//===- Passes.cpp - Passes of lib/Schedule --------------------------------===//

#include "ingot/Schedule/Passes.h"

using namespace mlir;
