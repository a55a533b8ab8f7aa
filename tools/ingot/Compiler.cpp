//===- Compiler.cpp - What the commands share -----------------------------===//

#include "Compiler.h"

#include "ReaderGuard.h"
#include "ingot/Analysis/NodeNames.h"
#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Import/LoadModel.h"
#include "ingot/Runtime/Error.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::ingot;

/// A message can quote an attribute or a type of any size.
static constexpr size_t kMaxMessageBytes = 1000;

static std::string listTargets() {
  return "host, " + llvm::join(Target::getNames(), ", ");
}

static std::string parseTargetName(const std::string &name) {
  if (Target::lookup(name))
    return name;
  throw runtime::Error("'" + name + "' is not a target; choose from " +
                       listTargets());
}

static Sanitizer parseSanitizer(const std::string &name) {
  if (name == "address")
    return Sanitizer::Address;
  if (name == "thread")
    return Sanitizer::Thread;
  throw runtime::Error("expected address or thread, but found '" + name + "'");
}

void ingot::addCompileOptions(runtime::CommandLine &commandLine,
                              CompileOptions &options) {
  commandLine.add("--target", "TARGET",
                  "One of " + listTargets() + ". The default is host.",
                  [&](const std::string &value) {
                    options.target.name = parseTargetName(value);
                  });
  commandLine.add(
      "--march", "ISA",
      "RISC-V's instruction set, as a C compiler takes it. The default is "
      "rv64gcv.",
      [&](const std::string &value) { options.target.march = value; });
  commandLine.add(
      "--mabi", "ABI",
      "RISC-V's calling convention, such as ilp32. The default follows from "
      "the instruction set.",
      [&](const std::string &value) { options.target.mabi = value; });
  commandLine.add(
      "--gpu-arch", "ARCH",
      "The GPU's architecture. The default is sm_80 for cuda, which later GPUs "
      "run too, and gfx90a for amdgpu.",
      [&](const std::string &value) { options.target.gpuArch = value; });
  commandLine.add("--dim", "NAME=N|LOW:HIGH",
                  "Fix or bound a dynamic dimension. One without a name in the "
                  "model is called INPUT.AXIS.",
                  [&](const std::string &value) {
                    options.pipeline.dimensions.push_back(value);
                  });
  commandLine.add(
      "--cpu", "CPU",
      "Keep the target's schedules, but generate code for this LLVM processor. "
      "'--target x86-64-v4 --cpu x86-64-v3' tests AVX-512 schedules with AVX2.",
      [&](const std::string &value) { options.output.cpu = value; });
  commandLine.add("--sanitize", "KIND",
                  "One of address, thread. Check each access of the generated "
                  "code with that sanitizer.",
                  [&](const std::string &value) {
                    options.output.sanitizer = parseSanitizer(value);
                    options.pipeline.poisonArena =
                        options.output.sanitizer == Sanitizer::Address;
                  });
  commandLine.add("--time-passes", "",
                  "Print where the time of the compilation goes, to stderr.",
                  [&](const std::string &) { options.timePasses = true; });
}

std::optional<std::string>
ingot::parseCommand(const runtime::CommandLine &commandLine,
                    const runtime::Arguments &arguments,
                    CompileOptions &options) {
  std::optional<runtime::Arguments> paths = commandLine.parse(arguments);
  if (!paths)
    return std::nullopt;
  if (paths->empty())
    throw runtime::Error("expected a model; see --help");
  if (paths->size() > 1)
    throw runtime::Error("expected one model, but found '" + (*paths)[0] +
                         "' and '" + (*paths)[1] + "'");
  if (!options.target.isEmpty()) {
    llvm::Expected<Target> target = Target::choose(options.target);
    if (!target)
      throw runtime::Error(llvm::toString(target.takeError()));
    options.pipeline.target = std::move(*target);
  }
  return paths->front();
}

LogicalResult ingot::runThrough(StringRef stage, ModuleOp module,
                                PipelineOptions &options, Timer timer) {
  options.stopAfter = stage;
  LogicalResult result = runPipeline(module, options, timer);
  options.dimensions.clear();
  return result;
}

bool ingot::isPastStage(ModuleOp module, StringRef stage) {
  StringAttr last =
      getIngotDialect(module.getContext()).getStageAttrHelper().getAttr(module);
  SmallVector<Stage> stages = getStages();
  return last && std::ranges::find(stages, last.getValue(), &Stage::name) >
                     std::ranges::find(stages, stage, &Stage::name);
}

static StringRef getLabel(DiagnosticSeverity severity) {
  if (severity == DiagnosticSeverity::Error)
    return "error";
  return severity == DiagnosticSeverity::Warning ? "warning" : "note";
}

/// Prints one line that starts with the model's `path`, even if the location is
/// in the program that exported the model. Unlike MLIR's own handler it quotes
/// no source, since one line of a model can hold megabytes.
static void printDiagnostic(const Diagnostic &diagnostic, StringRef path) {
  LocationAttr loc = diagnostic.getLocation();
  auto position = loc.findInstanceOf<FileLineColLoc>();
  bool hasLine = position && position.getLine() != 0;
  bool isInModel = hasLine && position.getFilename() == path;

  raw_ostream &os = llvm::errs();
  os << path;
  if (isInModel)
    os << ':' << position.getLine() << ':' << position.getColumn();
  os << ": " << getLabel(diagnostic.getSeverity()) << ": ";
  if (auto node = loc.findInstanceOf<NameLoc>())
    os << "node '" << makePrintable(node.getName()) << "': ";
  std::string message = diagnostic.str();
  os << makePrintable(StringRef(message).take_front(kMaxMessageBytes))
     << (message.size() > kMaxMessageBytes ? "..." : "");
  if (hasLine && !isInModel)
    os << " (from " << makePrintable(position.getFilename()) << ':'
       << position.getLine() << ':' << position.getColumn() << ')';
  os << '\n';
}

Compiler::Compiler(std::string modelPath, bool timePasses)
    : path(std::move(modelPath)), stopwatch(timePasses) {
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
    stopwatch.interject([&] {
      printDiagnostic(diagnostic, path);
      for (const Diagnostic &note : diagnostic.getNotes())
        printDiagnostic(note, path);
    });
  });
}

ModuleOp Compiler::load(ArrayRef<std::string> dimensions) {
  TimingScope loading = getTimer().nest("load");
  guardReader(path,
              [&] { module = loadModel(path, context, dimensions, &survey); });
  return module.get();
}
