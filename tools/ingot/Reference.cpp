//===- Reference.cpp - A model on the generic path ------------------------===//

#include "Reference.h"

#include "ingot/Check/Passes.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Runtime/Error.h"
#include "mlir/Pass/PassManager.h"

#include <cstring>

using namespace mlir;
using namespace mlir::ingot;
using runtime::Tensor;

static LoadedModel compileGeneric(ModuleOp module, const std::string &path) {
  // Without a target, the module is for the host.
  for (NamedAttribute attribute : llvm::to_vector(module->getAttrs()))
    if (attribute.getName() != "ingot.interface")
      module->removeAttr(attribute.getName());
  module.walk([](FusedOp fused) { fused.removeScheduleAttr(); });
  PassManager pm(module.getContext());
  addReferencePasses(pm);
  FailureOr<LoadedModel> model = failure();
  if (succeeded(pm.run(module)) && succeeded(runPipeline(module, {})))
    model = loadCompiled(module, path, {}, {}, {});
  if (failed(model))
    throw runtime::Error("the generic path cannot compile this model");
  return std::move(*model);
}

Reference::Reference(OwningOpRef<ModuleOp> module, const std::string &path)
    : model(compileGeneric(*module, path)) {}

std::vector<Tensor> Reference::runWithJitter(double amount) const {
  Tensor jitter(runtime::ElementType::get(INGOT_TYPE_FLOAT64), {1});
  std::memcpy(jitter.buffer.data(), &amount, sizeof amount);
  std::vector<const Tensor *> all = inputs;
  all.push_back(&jitter);
  runtime::Call call(*model.descriptor, all, /*threads=*/1);
  call.run();
  return std::move(call).takeOutputs();
}

void Reference::run(std::vector<const Tensor *> tensors) {
  inputs = std::move(tensors);
  outputs = runWithJitter(0);
  noise.clear();
}

const check::Distance &Reference::getNoise(size_t index) {
  if (!noise.empty())
    return noise[index];
  noise.resize(outputs.size());
  // A value on the edge of a step crosses it in one direction or the other.
  for (double amount : {1.0, -1.0}) {
    std::vector<Tensor> moved;
    try {
      moved = runWithJitter(amount);
    } catch (const runtime::Error &) {
      // A computed index has left its range, which earns no tolerance.
      continue;
    }
    for (auto [most, tensor, exact] : llvm::zip_equal(noise, moved, outputs)) {
      check::Distance distance =
          check::measureDistance(tensor, exact, /*excusesNaN=*/true);
      most.largest = std::max(most.largest, distance.largest);
      most.rms = std::max(most.rms, distance.rms);
    }
  }
  return noise[index];
}
