//===- InspectCommand.cpp - The inspect command ---------------------------===//

#include "Library.h"
#include "Sources.h"
#include "ingot/Analysis/NodeNames.h"
#include "ingot/Import/SurveyMlir.h"
#include "ingot/Inspect/Summary.h"
#include "ingot/Runtime/Error.h"
#include "ingot/Runtime/StagedFiles.h"
#include "ingot/Target/Fleet.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_os_ostream.h"

using namespace mlir;
using namespace mlir::ingot;
using inspect::Summary;

static constexpr char kInspectHelp[] =
    R"(Usage: ingot inspect MODEL|LIB.so|LIB.o [--json] [--html FILE.html] [OPTIONS]

Shows the inputs, outputs, dimensions, ops and sizes of a model, which it
compiles for that, or of a compiled one, which it only reads. Of a model that
does not compile it shows what the file declares, and the exit status is 1.)";

static bool isCompiledFile(const std::string &path) {
  // A pipe can be read only once.
  llvm::file_magic magic = llvm::file_magic::unknown;
  return llvm::sys::fs::is_regular_file(path) &&
         !llvm::identify_magic(path, magic) &&
         (magic == llvm::file_magic::elf_shared_object ||
          magic == llvm::file_magic::elf_relocatable);
}

static Summary summarizeLibrary(const std::string &path,
                                const CompileOptions &options) {
  if (options.pipeline.target || !options.pipeline.dimensions.empty() ||
      !options.output.cpu.empty() || options.output.sanitizer ||
      options.timePasses)
    throw runtime::Error(path + ": this file is already compiled, so it takes "
                                "no option but --json");
  Summary summary;
  blameModel(path, [&] { summary = Summary::ofLibrary(path); });
  return summary;
}

/// Takes `module` through the stage `plan`, and records what becomes of it.
static FailureOr<inspect::Plan>
recordPlan(ModuleOp module, CompileOptions &options, Timer timer) {
  auto reach = [&](StringRef stage) {
    return isPastStage(module, stage) ||
           succeeded(runThrough(stage, module, options.pipeline, timer));
  };
  inspect::PlanRecorder recorder;
  if (!reach("import"))
    return failure();
  recorder.noteNodes(module);
  if (!reach("schedule"))
    return failure();
  FailureOr<ModuleOp> level = findHostLevel(module, options.output.cpu);
  if (failed(level))
    return failure();
  recorder.noteGroups(*level);
  if (failed(runThrough("plan", module, options.pipeline, timer)))
    return failure();
  return std::move(recorder).finish(*level);
}

/// Goes as far as `module` compiles.
static Summary summarizeCompiled(ModuleOp module, Survey &survey,
                                 CompileOptions &options, Timer timer) {
  FailureOr<inspect::Plan> plan = recordPlan(module, options, timer);
  if (failed(plan) && !module->hasAttr("ingot.stage"))
    markUnsupportedOps(module, survey);
  Summary summary = Summary::ofModel(survey, module);
  if (failed(plan) || failed(runThrough("", module, options.pipeline, timer)))
    return summary;
  summary.plan = std::move(*plan);
  options.output.kind = OutputKind::Object;
  options.output.name = "model";
  FailureOr<Report> report =
      writeOutput(module, options.output, "/dev/null", timer);
  if (succeeded(report))
    summary.figures =
        *llvm::cantFail(llvm::json::parse(report->toJson())).getAsObject();
  return summary;
}

/// The format is empty if nothing could be read.
static Summary summarizeModel(const std::string &path, CompileOptions &options,
                              runtime::StagedFiles &files) {
  Compiler compiler(path, options.timePasses);
  std::vector<std::string> errors;
  ScopedDiagnosticHandler record(
      compiler.getLoc().getContext(), [&](Diagnostic &diagnostic) {
        std::string node = getNodeName(diagnostic.getLocation());
        if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
          errors.push_back(node + (node.empty() ? "" : ": ") +
                           diagnostic.str());
        return failure();
      });
  ModuleOp module = compiler.load(options.pipeline.dimensions);
  Survey survey = compiler.getSurvey();
  Summary summary = Summary::ofModel(survey, nullptr);
  if (module) {
    for (const std::string &source :
         listSources(module, path, survey.externalData))
      files.protect(source);
    if (survey.format.empty())
      survey = surveyMlir(module);
    summary = summarizeCompiled(module, survey, options, compiler.getTimer());
  }
  summary.errors = std::move(errors);
  return summary;
}

LogicalResult ingot::inspectCommand(const runtime::Arguments &arguments) {
  CompileOptions options;
  bool asJson = false;
  std::string pagePath;
  runtime::CommandLine commandLine(kInspectHelp);
  commandLine.add("--json", "", "Print the result as JSON.",
                  [&](const std::string &) { asJson = true; });
  commandLine.add("--html", "FILE.html",
                  "Also write a page with the nodes in each kernel, what is on "
                  "the generic path and why, and the arena over time.",
                  [&](const std::string &value) { pagePath = value; });
  addCompileOptions(commandLine, options);
  std::optional<std::string> path =
      parseCommand(commandLine, arguments, options);
  if (!path)
    return success();
  bool isCompiled = isCompiledFile(*path);
  if (isCompiled && !pagePath.empty())
    throw runtime::Error(*path + ": a library has no nodes to show on a page; "
                                 "give the model that it was compiled from");

  runtime::StagedFiles files;
  Summary summary = isCompiled ? summarizeLibrary(*path, options)
                               : summarizeModel(*path, options, files);
  if (summary.format.empty())
    return failure();
  summary.path = *path;
  if (uint64_t bytes = 0; llvm::sys::fs::is_regular_file(*path) &&
                          !llvm::sys::fs::file_size(*path, bytes))
    summary.figures["file_bytes"] = static_cast<int64_t>(bytes);

  if (!pagePath.empty() && summary.errors.empty()) {
    files.add(pagePath, [&](std::ostream &stream) {
      llvm::raw_os_ostream os(stream);
      summary.writePage(os);
    });
    files.commit();
    if (runtime::isStream(pagePath))
      return success();
  }
  if (asJson)
    summary.writeJson(llvm::outs());
  else
    summary.writeText(llvm::outs());
  return success(summary.errors.empty());
}
