//===- Checker.cpp - Running a model in both ways -------------------------===//

#include "Checker.h"

#include "Reference.h"
#include "ingot/Check/Cuts.h"
#include "ingot/Check/Inputs.h"
#include "ingot/Runtime/Error.h"
#include "ingot/Runtime/InputFile.h"

#include <array>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::check;
using runtime::Tensor;

namespace {
class Checker {
public:
  /// `module` is null if there is only the library `tuned`.
  Checker(LoadedModel tuned, ModuleOp module, std::string path,
          const CheckOptions &options);

  Findings run() &&;

private:
  void readExpected();
  void runReferenceOnInputs();
  Reference &getReference();
  std::vector<Tensor> call(LoadedModel model) const;
  Comparison compare(const Tensor &actual, const Tensor &wanted,
                     function_ref<Distance()> getNoise) const;
  Comparison compare(const Tensor &actual, Reference &generic,
                     size_t index) const;
  std::optional<Culprit> bisect(const Cuts &cuts, bool isSuspected) const;
  std::optional<Culprit> blameProducer(const Cuts &cuts) const;
  std::optional<Culprit> findCulprit(ArrayRef<Tensor> outputs);

  LoadedModel tuned;
  ModuleOp module;
  std::string path;
  const CheckOptions &options;
  Inputs inputs;
  std::vector<std::optional<Tensor>> expected;
  std::optional<Reference> reference;
  Findings findings;
};
} // namespace

static LoadedModel compileTuned(OwningOpRef<ModuleOp> module,
                                const std::string &path,
                                const CheckOptions &options) {
  FailureOr<LoadedModel> model = failure();
  if (succeeded(runPipeline(*module, options.pipeline)))
    model = loadCompiled(*module, path, options.output, options.emulator, {});
  if (failed(model))
    throw runtime::Error("there is no tuned build to check");
  return std::move(*model);
}

Checker::Checker(LoadedModel tuned, ModuleOp module, std::string path,
                 const CheckOptions &options)
    : tuned(std::move(tuned)), module(module), path(std::move(path)),
      options(options), inputs(*this->tuned.descriptor, options.call.inputs) {}

void Checker::readExpected() {
  const ingot_descriptor &model = *tuned.descriptor;
  if (std::optional<size_t> missing = inputs.findMissing())
    throw runtime::Error(
        std::string("--expect needs the inputs, and no --input gives '") +
        model.inputs[*missing]->name + "'");
  std::vector<std::string> files = runtime::assignFiles(
      runtime::expandArchives(options.expected, model.outputs,
                              model.output_count, "output", "--expect"),
      model.outputs, model.output_count, "output");
  expected.resize(files.size());
  for (auto [index, file] : llvm::enumerate(files))
    if (!file.empty())
      expected[index] =
          runtime::InputFile(file).read(*model.outputs[index], "output");
}

/// Returns what `action` throws, or an empty string.
static std::string findRefusal(function_ref<void()> action) try {
  action();
  return "";
} catch (const runtime::Error &error) {
  return error.what();
}

void Checker::runReferenceOnInputs() {
  using enum Inputs::Integers;
  Reference &generic = reference.emplace(module.clone(), path);
  if (!inputs.findMissing())
    return generic.run(inputs.get());
  const ingot_descriptor &model = *tuned.descriptor;
  IndexLimits limits = findIndexLimits(module);
  std::vector<runtime::Shape> proposals = inputs.proposeSizes(model);
  std::string refusal;
  for (Inputs::Integers integers : {Indices, Bits, Zeros}) {
    for (const runtime::Shape &sizes : proposals) {
      inputs.makeUp(model, sizes, limits, integers);
      // The generic path judges the first inputs, so that a fault of the tuned
      // build cannot choose tamer ones. That is quicker to rule out the others.
      if (!refusal.empty() &&
          !findRefusal([&] {
             runtime::Call(model, inputs.get(), options.call.threads).run();
           }).empty())
        continue;
      refusal = findRefusal([&] { generic.run(inputs.get()); });
      if (refusal.empty())
        return;
    }
  }
  throw runtime::Error(refusal + ", on made-up inputs; give --input or --dim");
}

Reference &Checker::getReference() {
  if (!reference)
    runReferenceOnInputs();
  return reference.value();
}

/// Unloads `model` afterwards, since only one can be emulated at a time.
// NOLINTNEXTLINE(performance-unnecessary-value-param)
std::vector<Tensor> Checker::call(LoadedModel model) const try {
  runtime::Call call(*model.descriptor, inputs.get(), options.call.threads);
  call.run();
  return std::move(call).takeOutputs();
} catch (const runtime::Error &error) {
  throw runtime::Error(std::string("the tuned build: ") + error.what());
}

Comparison Checker::compare(const Tensor &actual, const Tensor &wanted,
                            function_ref<Distance()> getNoise) const {
  // A stable softmax or variance may be finite where the model as written is
  // not. But a NaN that comes in must come out.
  bool excusesNaN =
      expected.empty() &&
      llvm::all_of(inputs.get(), [](const Tensor *x) { return isFinite(*x); });
  Distance distance = measureDistance(actual, wanted, excusesNaN);
  Distance tolerance = getTolerance(*wanted.type);
  if (options.tolerance)
    tolerance = {*options.tolerance, *options.tolerance};
  else if (!distance.isWithin(tolerance))
    tolerance = getTolerance(*wanted.type, getNoise());
  return {actual, wanted, distance, tolerance};
}

Comparison Checker::compare(const Tensor &actual, Reference &generic,
                            size_t index) const {
  return compare(actual, generic.getOutput(index),
                 [&] { return generic.getNoise(index); });
}

/// Finds the shortest start of the model whose tuned build differs. Watching
/// all nodes at once would undo the very fusions that may be at fault. Unless
/// the whole model `isSuspected`, this only samples the first quarter.
std::optional<Culprit> Checker::bisect(const Cuts &cuts,
                                       bool isSuspected) const {
  size_t high = isSuspected ? cuts.size() : cuts.size() / 4;
  // Taps are in the order of their nodes.
  size_t tapCount = llvm::count_if(
      cuts.getTaps(), [&](const Cuts::Tap &tap) { return tap.first < high; });
  if (tapCount == 0)
    return std::nullopt;
  Reference generic(
      cuts.cloneUpTo(high - 1, llvm::to_vector(llvm::seq(tapCount))), path);
  generic.run(inputs.get());
  auto findDifference = [&](size_t cut) -> std::optional<Comparison> {
    SmallVector<size_t> taps = cuts.getLiveTaps(cut);
    if (taps.empty())
      return std::nullopt;
    std::vector<Tensor> tensors =
        call(compileTuned(cuts.cloneUpTo(cut, taps), path, options));
    for (size_t i : llvm::reverse(llvm::seq(taps.size())))
      if (Comparison result = compare(tensors[i], generic, taps[i]);
          !result.agrees())
        return result;
    return std::nullopt;
  };

  std::optional<Culprit> culprit;
  auto differs = [&](size_t cut) {
    std::optional<Comparison> difference = findDifference(cut);
    if (difference) {
      culprit = {cuts.getNode(cut), *difference};
      high = cut;
    }
    return difference.has_value();
  };
  if (!isSuspected &&
      llvm::none_of(std::array{high / 4, high / 2, high - 1}, differs))
    return std::nullopt;
  for (size_t low = 0; low < high;)
    if (size_t middle = (low + high) / 2; !differs(middle))
      low = middle + 1;
  return culprit;
}

/// Returns the earliest node that computes an output that differs.
std::optional<Culprit> Checker::blameProducer(const Cuts &cuts) const {
  std::optional<Culprit> culprit;
  size_t earliest = cuts.size();
  for (auto [index, output] : llvm::enumerate(findings.outputs)) {
    if (!output.comparison || output.comparison->agrees())
      continue;
    if (size_t cut = cuts.findProducer(index).value_or(earliest);
        cut < earliest) {
      earliest = cut;
      culprit = {cuts.getNode(cut), *output.comparison};
    }
  }
  return culprit;
}

std::optional<Culprit> Checker::findCulprit(ArrayRef<Tensor> outputs) {
  Cuts cuts(module);
  if (findings.agree()) {
    // Noise grows from layer to layer, and later layers mostly repeat the
    // kernels of the first, where a fault still stands out.
    bool isLoose =
        llvm::any_of(findings.outputs, [](const Findings::Output &output) {
          return output.comparison && output.comparison->isLoose();
        });
    if (!isLoose || options.tolerance || findings.hasExpected)
      return std::nullopt;
    return bisect(cuts, /*isSuspected=*/false);
  }
  findings.pathsAgree =
      llvm::all_of(llvm::seq(outputs.size()), [&](size_t index) {
        return compare(outputs[index], getReference(), index).agrees();
      });
  std::optional<Culprit> culprit;
  if (!findings.pathsAgree)
    culprit = bisect(cuts, /*isSuspected=*/true);
  return culprit ? culprit : blameProducer(cuts);
}

Findings Checker::run() && {
  findings.hasExpected = !options.expected.empty();
  if (findings.hasExpected)
    readExpected();
  else
    runReferenceOnInputs();
  const ingot_descriptor &model = *tuned.descriptor;
  for (auto [index, tensor] : llvm::enumerate(inputs.get()))
    findings.inputs.push_back({model.inputs[index]->name,
                               describe(*tensor->type, tensor->shape),
                               inputs.isMadeUp(index)});
  for (const ingot_tensor *port : ArrayRef(model.outputs, model.output_count))
    findings.outputs.push_back({port->name});

  std::vector<Tensor> tensors = call(std::move(tuned));
  for (auto [index, output] : llvm::enumerate(findings.outputs)) {
    auto getNoise = [&] {
      return module ? getReference().getNoise(index) : Distance();
    };
    if (!findings.hasExpected)
      output.comparison = compare(tensors[index], getReference(), index);
    else if (const std::optional<Tensor> &wanted = expected[index])
      output.comparison = compare(tensors[index], *wanted, getNoise);
  }
  if (module)
    findings.culprit = findCulprit(tensors);
  return std::move(findings);
}

Findings ingot::checkLibrary(LoadedModel library, const CheckOptions &options) {
  return Checker(std::move(library), nullptr, "", options).run();
}

Findings ingot::checkModel(ModuleOp module, const std::string &path,
                           const CheckOptions &options) {
  return Checker(compileTuned(module.clone(), path, options), module, path,
                 options)
      .run();
}
