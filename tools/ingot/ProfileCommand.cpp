//===- ProfileCommand.cpp - The profile command ---------------------------===//

#include "Bench.h"
#include "Library.h"
#include "Sources.h"
#include "ingot/Profile/Profile.h"
#include "ingot/Runtime/Error.h"
#include "ingot/Runtime/Runner.h"
#include "ingot/Runtime/StagedFiles.h"
#include "ingot/Target/Fleet.h"
#include "llvm/Support/raw_os_ostream.h"

using namespace mlir;
using namespace mlir::ingot;

static constexpr char kProfileHelp[] =
    R"(Usage: ingot profile MODEL [OPTIONS]

Compiles a model for this processor, and times each of its kernels. The table
gives their rates, and how near each comes to the roof that this machine's
arithmetic and memory set. Inputs are made up as for ingot bench.)";

LogicalResult ingot::profileCommand(const runtime::Arguments &arguments) {
  runtime::CallOptions options = {.makeUpInputs = true};
  CompileOptions compileOptions;
  BenchOptions bench;
  std::string tracePath;
  runtime::CommandLine commandLine(kProfileHelp);
  addCallOptions(commandLine, options);
  addBenchOptions(commandLine, bench);
  commandLine.add("--trace", "FILE.json", "Write a trace that Perfetto opens.",
                  [&](const std::string &value) { tracePath = value; });
  addCompileOptions(commandLine, compileOptions);
  std::optional<std::string> path =
      parseCommand(commandLine, arguments, compileOptions);
  if (!path)
    return success();
  if (inspectLibrary(*path))
    throw runtime::Error(*path + ": a library has no names or probes; give the "
                                 "model that it was compiled from");
  if (compileOptions.output.sanitizer)
    throw runtime::Error(*path +
                         ": sanitized code works only with 'ingot run'");

  Compiler compiler(*path, compileOptions.timePasses);
  PipelineOptions &pipeline = compileOptions.pipeline;
  ModuleOp module = compiler.load(pipeline.dimensions);
  if (!module ||
      failed(runThrough("schedule", module, pipeline, compiler.getTimer())))
    return failure();
  FailureOr<ModuleOp> level = findHostLevel(module, compileOptions.output.cpu);
  if (failed(level))
    return failure();
  module = *level;
  pipeline.target.reset();
  FailureOr<Target> target = Target::of(module);
  if (failed(target))
    return failure();
  if (target->isGpu() || target->isRISCV())
    throw runtime::Error(*path + ": only x86 code can be profiled, not " +
                         target->name.str());
  runtime::StagedFiles files;
  for (const std::string &source :
       listSources(module, *path, compiler.getExternalData()))
    files.protect(source);
  std::vector<Site> sites = addProbes(module);
  if (failed(runThrough("outline", module, pipeline, compiler.getTimer())))
    return failure();
  nameKernels(module, sites);
  if (failed(runThrough("", module, pipeline, compiler.getTimer())))
    return failure();
  compileOptions.output.import = kProbeName;
  FailureOr<LoadedModel> model = loadCompiled(
      module, *path, compileOptions.output, {}, compiler.getTimer());
  if (failed(model))
    return failure();

  std::vector<Lap> laps;
  int32_t threads = 0;
  blameModel(*path, [&] {
    runtime::Call call(*model->descriptor, options);
    for (const std::string &input : call.getInputPaths())
      files.protect(input);
    laps = recordTimeline([&] { call.run(); }, bench.seconds);
    threads = call.getThreads();
  });
  // With --cpu, the vectors that run may be narrower than the target's.
  Target processor =
      Target::lookup(compileOptions.output.cpu).value_or(*target);
  Roofline roofline(threads,
                    std::min(target->vectorBytes, processor.vectorBytes));
  Profile profile(sites, laps, roofline);
  if (!tracePath.empty())
    files.add(tracePath, [&](std::ostream &stream) {
      llvm::raw_os_ostream os(stream);
      profile.writeTrace(os);
    });
  files.commit();
  if (bench.asJson)
    profile.writeJson(llvm::outs());
  else
    profile.writeTable(llvm::outs());
  return success();
}
