//===- CheckCommand.cpp - The check command -------------------------------===//

#include "Checker.h"
#include "ingot/Import/SurveyMlir.h"
#include "ingot/Runtime/Error.h"
#include "ingot/Runtime/Runner.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace mlir;
using namespace mlir::ingot;

static constexpr char kCheckHelp[] =
    R"(Usage: ingot check MODEL [--input X.npy ...] [OPTIONS]
       ingot check MODEL|LIB.so --input X.npy ... --expect Y.npy ... [OPTIONS]

Runs the tuned build of a model, and compares it with the generic path, which
computes one op at a time in plain loops, or with expected outputs. If they
differ, it names the first node that does. Inputs that are not given are made
up. The exit status is 0 if they agree, 2 if they differ, and 1 after an error.)";

static double parseTolerance(const std::string &text) {
  double tolerance = 0;
  if (!llvm::to_float(text, tolerance) || !std::isfinite(tolerance) ||
      tolerance < 0)
    throw runtime::Error("expected a number of at least 0, but found '" + text +
                         "'");
  return tolerance;
}

static FailureOr<check::Findings> checkLibraryFile(const std::string &path,
                                                   CheckOptions &options) {
  if (options.expected.empty())
    throw runtime::Error(path + ": a library has no generic path; give "
                                "--expect, or the model that it came from");
  if (!options.pipeline.dimensions.empty())
    throw runtime::Error(path + ": a library takes its sizes from the inputs, "
                                "not from --dim");
  FailureOr<LoadedModel> library =
      loadLibraryOrModel(path, options, options.emulator, options.call);
  if (failed(library))
    return failure();
  check::Findings findings;
  blameModel(path,
             [&] { findings = checkLibrary(std::move(*library), options); });
  return findings;
}

static FailureOr<check::Findings> checkModelFile(const std::string &path,
                                                 CheckOptions &options) {
  Compiler compiler(path);
  ModuleOp module = compiler.load(options.pipeline.dimensions);
  if (!module)
    return failure();
  if (isPastStage(module, "import"))
    throw runtime::Error(path + ": this IR is already past the stage 'import', "
                                "where the generic path starts");
  Survey survey = compiler.getSurvey();
  if (survey.format.empty())
    survey = surveyMlir(module);
  if (failed(runThrough("import", module, options.pipeline, {})))
    return failure();
  options.pipeline.stopAfter.clear();

  check::Findings findings;
  blameModel(path, [&] { findings = checkModel(module, path, options); });
  if (findings.culprit)
    findings.culprit->op = survey.opOfNode.lookup(findings.culprit->node);
  return findings;
}

ExitStatus ingot::checkCommand(const runtime::Arguments &arguments) {
  CheckOptions options;
  bool asJson = false;
  runtime::CommandLine commandLine(kCheckHelp);
  addCallOptions(commandLine, options.call);
  commandLine.add(
      "--expect", "[NAME=]Y.npy",
      "What an output should be. Names and archives work as for --input.",
      [&](const std::string &value) { options.expected.push_back(value); });
  commandLine.add(
      "--tolerance", "T",
      "The largest relative error to accept. By default it follows from the "
      "type, and from how far rounding moves the model's results.",
      [&](const std::string &value) {
        options.tolerance = parseTolerance(value);
      });
  commandLine.add("--json", "", "Print the result as JSON.",
                  [&](const std::string &) { asJson = true; });
  addCompileOptions(commandLine, options);
  addEmulatorOptions(commandLine, options.emulator);
  std::optional<std::string> path =
      parseCommand(commandLine, arguments, options);
  if (!path)
    return ExitStatus::Success;
  if (options.output.sanitizer)
    throw runtime::Error(*path +
                         ": sanitized code works only with 'ingot run'");
  if (options.timePasses)
    throw runtime::Error("check compiles several times, so it takes no "
                         "--time-passes");

  FailureOr<check::Findings> findings = inspectLibrary(*path)
                                            ? checkLibraryFile(*path, options)
                                            : checkModelFile(*path, options);
  if (failed(findings))
    return ExitStatus::Error;
  if (asJson)
    findings->writeJson(llvm::outs());
  else
    findings->writeText(llvm::outs());
  return findings->agree() ? ExitStatus::Success : ExitStatus::Differs;
}
