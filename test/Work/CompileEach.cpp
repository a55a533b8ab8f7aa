//===- CompileEach.cpp - Compiles many models in one process --------------===//
//
// Reads lines of `TARGET MODEL`, compiles each on one thread to a library
// beside the model, and answers with an empty line. qemu needs seconds to
// translate the compiler, and this way it does so once.
//
//===----------------------------------------------------------------------===//

#include "ingot/Import/LoadModel.h"
#include "ingot/Output/Output.h"
#include "ingot/Pipeline/Pipeline.h"

#include <iostream>

using namespace mlir;
using namespace mlir::ingot;

static LogicalResult compile(StringRef target, const std::string &model) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  OwningOpRef<ModuleOp> module = loadModel(model, context);
  if (!module || failed(runPipeline(*module, {Target::lookup(target)})) ||
      failed(makeHeader(*module, "model")))
    return failure();
  return writeOutput(*module, {.name = "model"}, model + ".so");
}

int main() {
  std::string target;
  std::string model;
  while (std::getline(std::cin >> target >> std::ws, model)) {
    if (failed(compile(target, model)))
      return 1;
    std::cout << '\n' << std::flush;
  }
}
