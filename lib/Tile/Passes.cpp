//===- Passes.cpp - Passes of lib/Tile ------------------------------------===//

#include "ingot/Tile/Passes.h"

using namespace mlir;
