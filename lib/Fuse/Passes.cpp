//===- Passes.cpp - Passes of lib/Fuse ------------------------------------===//

#include "ingot/Fuse/Passes.h"

using namespace mlir;
