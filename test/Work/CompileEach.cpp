//===- CompileEach.cpp - Compiles many models in one process --------------===//
//
// Reads lines of `TARGET passes|library MODEL`, compiles each on one thread,
// and answers with an empty line. `passes` stops before LLVM. qemu needs
// seconds to translate the compiler, and this way it does so once.
//
//===----------------------------------------------------------------------===//

#include "ingot/Import/LoadModel.h"
#include "ingot/Output/Output.h"
#include "ingot/Pipeline/Pipeline.h"

#include <iostream>

using namespace mlir;
using namespace mlir::ingot;

static LogicalResult compile(StringRef target, const std::string &model,
                             bool writesLibrary) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  OwningOpRef<ModuleOp> module = loadModel(model, context, {});
  if (!module || failed(runPipeline(*module, {Target::lookup(target)})) ||
      failed(makeHeader(*module, "model")))
    return failure();
  if (!writesLibrary)
    return success();
  return writeOutput(*module, {.name = "model"}, model + ".so");
}

int main() {
  std::string target;
  std::string extent;
  std::string model;
  while (std::getline(std::cin >> target >> extent >> std::ws, model)) {
    if (failed(compile(target, model, extent == "library")))
      return 1;
    std::cout << '\n' << std::flush;
  }
}
