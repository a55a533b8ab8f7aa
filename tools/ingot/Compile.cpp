//===- Compile.cpp - The compile command ----------------------------------===//

#include "Compiler.h"
#include "Sources.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Runtime/Error.h"
#include "ingot/Runtime/StagedFiles.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

using namespace mlir;
using namespace mlir::ingot;

static constexpr char kCompileHelp[] =
    R"(Usage: ingot compile MODEL -o OUT [OPTIONS]

Compiles MODEL, with its weights, into one library or object file, and writes a
C header beside it. MODEL is ONNX, TFLite, or MLIR text or bytecode: TOSA, with
linalg, tensor, arith, math and scf, or what --stop-after wrote.)";

namespace {
struct KindSpelling {
  OutputKind kind;
  StringRef name;
  StringRef extension;
};

struct CompileRequest : CompileOptions {
  std::string modelPath;
  std::string outputPath;
  std::string reportPath;
  std::string depfilePath;
  std::optional<OutputKind> kind;
};
} // namespace

static constexpr KindSpelling kKinds[] = {
    {OutputKind::Shared, "shared", ".so"},
    {OutputKind::Object, "object", ".o"},
    {OutputKind::Executable, "exe", ".exe"},
    {OutputKind::Assembly, "asm", ".s"},
    {OutputKind::LLVM, "llvm", ".ll"}};

static OutputKind parseKind(const std::string &name) {
  for (const KindSpelling &spelling : kKinds)
    if (spelling.name == name)
      return spelling.kind;
  throw runtime::Error(
      "expected shared, object, exe, asm or llvm, but found '" + name + "'");
}

static OutputKind deduceKind(const std::string &path) {
  for (const KindSpelling &spelling : kKinds)
    if (spelling.extension == llvm::sys::path::extension(path))
      return spelling.kind;
  throw runtime::Error(path + ": cannot tell what to write; end the name with "
                              ".so or .o, or give --emit");
}

static std::string parseStage(const std::string &name) {
  SmallVector<StringRef> names =
      llvm::map_to_vector(getStages(), [](Stage stage) { return stage.name; });
  if (!llvm::is_contained(names, name))
    throw runtime::Error("unknown stage '" + name + "'; choose from " +
                         llvm::join(names, ", "));
  return name;
}

static void addOutputOptions(runtime::CommandLine &commandLine,
                             CompileRequest &request) {
  commandLine.add(
      "-o", "OUT", "The file to write, or - for the standard output.",
      [&](const std::string &value) { request.outputPath = value; });
  commandLine.add(
      "--emit", "KIND",
      "One of shared, object, exe, asm, llvm. Without it, OUT ends "
      "in .so, .o, .exe, .s or .ll.",
      [&](const std::string &value) { request.kind = parseKind(value); });
  commandLine.add(
      "--name", "NAME", "The prefix of the C names. The default is OUT's stem.",
      [&](const std::string &value) {
        if (makeModelName(value) != value)
          throw runtime::Error("'" + value + "' is not a C identifier");
        request.output.name = value;
      });
  commandLine.add(
      "--report", "FILE.json", "Write the counts of kernels and bytes.",
      [&](const std::string &value) { request.reportPath = value; });
  commandLine.add(
      "--depfile", "FILE.d", "Write a Make rule that lists the model's files.",
      [&](const std::string &value) { request.depfilePath = value; });
  commandLine.add("--stop-after", "STAGE",
                  "Write the IR after STAGE to OUT, and its weights beside it. "
                  "ingot-opt reads that IR, and ingot compile resumes from it.",
                  [&](const std::string &value) {
                    request.pipeline.stopAfter = parseStage(value);
                  });
  commandLine.appendHelp("\nStages, and the IR after each:\n");
  for (Stage stage : getStages())
    commandLine.appendHelp(
        llvm::formatv("  {0,-10} {1}\n", stage.name, stage.summary));
}

static std::string replaceExtension(StringRef path, StringRef extension) {
  SmallString<128> result(path);
  llvm::sys::path::replace_extension(result, extension);
  return result.str().str();
}

/// Adds `path` to `files`, and sees that an interrupt leaves nothing of it.
static std::string stageFile(runtime::StagedFiles &files,
                             const std::string &path) {
  std::string temporary = files.add(path);
  llvm::sys::RemoveFileOnSignal(temporary);
  return temporary;
}

static LogicalResult writeStage(ModuleOp module, const CompileRequest &request,
                                runtime::StagedFiles &files, Timer timer) {
  std::string irFile = stageFile(files, request.outputPath);
  std::string weightsPath = replaceExtension(request.outputPath, "weights");
  std::string weightsFile;
  if (!runtime::isStream(request.outputPath))
    weightsFile = stageFile(files, weightsPath);

  if (failed(runPipeline(module, request.pipeline, timer)))
    return failure();
  OpPrintingFlags flags;
  if (weightsFile.empty())
    flags.elideLargeElementsAttrs().elideLargeResourceString();
  else if (failed(writeFile(weightsFile, module.getLoc(), [&](raw_ostream &os) {
             return externalizeWeights(
                 module, llvm::sys::path::filename(weightsPath), os);
           })))
    return failure();
  if (failed(writeFile(irFile, module.getLoc(), [&](raw_ostream &os) {
        module->print(os, flags);
        return success();
      })))
    return failure();
  files.commit();
  return success();
}

static LogicalResult writeCompiled(ModuleOp module,
                                   const CompileRequest &request,
                                   runtime::StagedFiles &files, Timer timer) {
  const std::string &path = request.outputPath;
  OutputOptions options = request.output;
  options.kind = request.kind ? *request.kind : deduceKind(path);
  if (options.name.empty())
    options.name = makeModelName(llvm::sys::path::stem(path));

  // A path that cannot be written is refused before the work, not after it.
  std::string outputFile = stageFile(files, path);
  std::string headerFile;
  if (!runtime::isStream(path) && (options.kind == OutputKind::Shared ||
                                   options.kind == OutputKind::Object))
    headerFile = stageFile(files, replaceExtension(path, "h"));
  std::string reportFile;
  if (!request.reportPath.empty())
    reportFile = stageFile(files, request.reportPath);

  if (failed(runPipeline(module, request.pipeline, timer)))
    return failure();
  auto writeIfWanted = [&](StringRef file, StringRef text) {
    return file.empty() ? success() : writeFile(file, module.getLoc(), text);
  };
  FailureOr<std::string> header = makeHeader(module, options.name);
  if (failed(header) || failed(writeIfWanted(headerFile, *header)))
    return failure();
  FailureOr<Report> report = writeOutput(module, options, outputFile, timer);
  if (failed(report) || failed(writeIfWanted(reportFile, report->toJson())))
    return failure();
  files.commit();

  bool isPiped = runtime::isStream(path) ||
                 runtime::isStream(request.reportPath) ||
                 runtime::isStream(request.depfilePath);
  (isPiped ? llvm::errs() : llvm::outs())
      << path << ": compiled for " << report->target << "; needs "
      << report->instructions
      << (report->usesAllocator ? ", and an allocator\n" : "\n");
  return success();
}

LogicalResult ingot::compileCommand(const runtime::Arguments &arguments) {
  CompileRequest request;
  runtime::CommandLine commandLine(kCompileHelp);
  addOutputOptions(commandLine, request);
  addCompileOptions(commandLine, request);
  std::optional<std::string> modelPath =
      parseCommand(commandLine, arguments, request);
  if (!modelPath)
    return success();
  request.modelPath = *modelPath;
  if (request.outputPath.empty())
    throw runtime::Error("expected -o OUT; see --help");
  bool stops = !request.pipeline.stopAfter.empty();
  if (stops && (request.kind || !request.reportPath.empty()))
    throw runtime::Error(
        "--stop-after writes IR, so it takes neither --emit nor --report");

  Compiler compiler(request.modelPath, request.timePasses);
  ModuleOp module = compiler.load(request.pipeline.dimensions);
  if (!module)
    return failure();
  runtime::StagedFiles files;
  SmallVector<std::string> sources =
      listSources(module, request.modelPath, compiler.getExternalData());
  for (const std::string &source : sources)
    files.protect(source);
  if (!request.depfilePath.empty() &&
      failed(writeFile(stageFile(files, request.depfilePath), module.getLoc(),
                       formatMakeRule(request.outputPath, sources))))
    return failure();
  return stops ? writeStage(module, request, files, compiler.getTimer())
               : writeCompiled(module, request, files, compiler.getTimer());
}
