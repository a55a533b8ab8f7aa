//===- Passes.cpp - Passes of lib/Import ----------------------------------===//

#include "ingot/Import/Passes.h"

using namespace mlir;

void ingot::addImportPasses(OpPassManager &pm,
                            ArrayRef<std::string> dimensions) {}
