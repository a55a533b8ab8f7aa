//===- Passes.cpp - Passes of lib/Vectorize -------------------------------===//

#include "ingot/Vectorize/Passes.h"

using namespace mlir;
