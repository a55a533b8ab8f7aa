//===- Runner.cpp - Running a model on .npy files -------------------------===//

#include "ingot/Runtime/Runner.h"

#include "ingot/Runtime/Error.h"
#include "ingot/Runtime/Npy.h"
#include "ingot/Runtime/StagedFiles.h"

#include <iostream>

using namespace mlir::ingot;
using namespace mlir::ingot::runtime;

static constexpr int64_t kMaxThreads = 4096;
static constexpr size_t kPrintedElements = 16;

void runtime::addCallOptions(CommandLine &commandLine, CallOptions &options) {
  commandLine.add(
      "--input", "[NAME=]X.npy",
      "An input. Those without a name go in the model's order. X.npz gives the "
      "inputs that its arrays are named after, and X.npz:ARRAY is one array.",
      [&](const std::string &value) { options.inputs.push_back(value); });
  commandLine.add(
      "--threads", "N", "The default is the cores that the process may use.",
      [&](const std::string &value) {
        options.threads =
            static_cast<int32_t>(parseInteger(value, 1, kMaxThreads));
      });
}

void runtime::addRunOptions(CommandLine &commandLine, RunOptions &options) {
  addCallOptions(commandLine, options.call);
  commandLine.add(
      "--output", "[NAME=]Y.npy",
      "Where to save an output. Without any, the first elements of each "
      "output are printed.",
      [&](const std::string &value) { options.outputs.push_back(value); });
  commandLine.add("--repeat", "N", "Call the model N times.",
                  [&](const std::string &value) {
                    options.repeat = parseInteger(value, 1, INT64_MAX);
                  });
}

static void printOutput(const char *name, const Tensor &tensor) {
  std::cout << name << ": " << describe(*tensor.type, tensor.shape) << " =";
  size_t count = tensor.countElements();
  for (size_t i = 0; i < count && i < kPrintedElements; ++i)
    std::cout << ' ' << tensor.formatElement(i);
  std::cout << (count > kPrintedElements ? " ...\n" : "\n");
}

void runtime::runOnFiles(const ingot_descriptor &model,
                         const RunOptions &options) {
  std::vector<std::string> paths =
      assignFiles(options.outputs, model.outputs, model.output_count, "output");
  Call call(model, options.call);
  for (int64_t i = 0; i < options.repeat; ++i)
    call.run();

  StagedFiles files;
  files.protect(options.modelPath);
  for (const std::string &input : call.getInputPaths())
    files.protect(input);
  for (size_t i = 0; i < paths.size(); ++i) {
    const Tensor &output = call.getOutputs()[i];
    if (options.outputs.empty())
      printOutput(model.outputs[i]->name, output);
    else if (!paths[i].empty())
      files.add(paths[i], [&](std::ostream &out) { writeNpy(output, out); });
  }
  files.commit();
}

static std::string listPorts(const std::string &title,
                             const ingot_tensor *const *ports, int32_t count) {
  std::string text = "\n" + title + ":\n";
  for (int32_t i = 0; i < count; ++i) {
    const ingot_tensor &port = *ports[i];
    text += std::string("  ") + port.name + ": " + describe(port) + "\n";
  }
  return text;
}

int runtime::runProgram(const ingot_descriptor &model, int argc, char **argv) {
  return runMain(argc, argv, [&](const Arguments &arguments) {
    RunOptions options;
    options.modelPath = argv[0];
    CommandLine commandLine(std::string("Usage: ") + argv[0] +
                            " --input X.npy ... --output Y.npy ...\n\n"
                            "Runs the model '" +
                            model.name + "'.");
    addRunOptions(commandLine, options);
    commandLine.appendHelp(
        listPorts("Inputs", model.inputs, model.input_count) +
        listPorts("Outputs", model.outputs, model.output_count));
    std::optional<Arguments> others = commandLine.parse(arguments);
    if (!others)
      return true;
    if (!others->empty())
      throw Error("unexpected argument '" + others->front() + "'; see --help");
    runOnFiles(model, options);
    return true;
  });
}
