//===- SanitizedRun.cpp - Running a model in a child program --------------===//

#include "SanitizedRun.h"

#include "ingot/Output/ScratchFolder.h"
#include "llvm/Support/Program.h"

#include <filesystem>

using namespace mlir;
using namespace mlir::ingot;

/// AddressSanitizer expects the 38-bit user space of RISC-V's Sv39.
static constexpr const char *kSanitizedAddressSpace = "0x4000000000";

/// Where g++-riscv64-linux-gnu puts the dynamic linker and the libraries.
static constexpr const char *kRISCVLibraries = "/usr/riscv64-linux-gnu";

/// Returns the command line that gives `options` to a program.
static runtime::Arguments spellOptions(const runtime::RunOptions &options) {
  // A program lets no output replace the file that it is called by.
  runtime::Arguments arguments = {options.modelPath,
                                  "--repeat=" + std::to_string(options.repeat)};
  if (options.call.threads != 0)
    arguments.push_back("--threads=" + std::to_string(options.call.threads));
  for (const std::string &input : options.call.inputs)
    arguments.push_back("--input=" + input);
  for (const std::string &output : options.outputs)
    arguments.push_back("--output=" + output);
  return arguments;
}

/// Returns the command that runs the sanitized RISC-V `program` with
/// `arguments`, on a core that suits the file `code`.
static runtime::Arguments emulate(const std::string &program,
                                  const std::string &code,
                                  const runtime::Arguments &arguments,
                                  const EmulatorOptions &emulator) {
  runtime::Arguments command = Qemu::forFile(code, emulator).command;
  llvm::append_values(command, "-R", kSanitizedAddressSpace, "-L",
                      kRISCVLibraries, "-0", arguments.front(), program);
  llvm::append_range(command, llvm::drop_begin(arguments));
  return command;
}

/// Runs the program that `write` writes to the path that it is given. The
/// model's code is in `library`, or if that is empty, in the program.
static LogicalResult runChild(const runtime::RunOptions &options,
                              const std::string &library, bool isRISCV,
                              const EmulatorOptions &emulator, Location loc,
                              function_ref<LogicalResult(StringRef)> write) {
  checkEmulatorOptions(isRISCV, emulator);
  std::unique_ptr<ScratchFolder> scratch = ScratchFolder::create(loc);
  if (!scratch)
    return failure();
  std::string program = scratch->addFile("model.exe");
  if (failed(write(program)))
    return failure();

  runtime::Arguments arguments = spellOptions(options);
  if (isRISCV) {
    arguments = emulate(program, library.empty() ? program : library, arguments,
                        emulator);
    program = arguments.front();
  }
  std::string error;
  int status = llvm::sys::ExecuteAndWait(
      program, llvm::to_vector_of<StringRef>(arguments), /*Env=*/std::nullopt,
      /*Redirects=*/{}, /*SecondsToWait=*/0, /*MemoryLimit=*/0, &error);
  if (status < 0)
    return emitError(loc, "the sanitized program failed: ") << error;
  return success(status == 0);
}

LogicalResult ingot::runSanitizedModel(const CompileOptions &compileOptions,
                                       const EmulatorOptions &emulator,
                                       const runtime::RunOptions &options) {
  Compiler compiler(options.modelPath, compileOptions.timePasses);
  ModuleOp module = compiler.load(compileOptions.pipeline.dimensions);
  if (!module ||
      failed(runPipeline(module, compileOptions.pipeline, compiler.getTimer())))
    return failure();
  OutputOptions output = compileOptions.output;
  output.kind = OutputKind::Executable;
  output.name = "model";
  FailureOr<Target> target = Target::of(module);
  if (failed(target))
    return failure();
  return runChild(options, /*library=*/"", target->isRISCV(), emulator,
                  module.getLoc(), [&](StringRef program) {
                    LogicalResult written = writeOutput(module, output, program,
                                                        compiler.getTimer());
                    compiler.stopTiming();
                    return written;
                  });
}

LogicalResult ingot::runSanitizedLibrary(const LibraryInfo &library,
                                         const EmulatorOptions &emulator,
                                         const runtime::RunOptions &options) {
  Compiler compiler(options.modelPath);
  Location loc = compiler.getLoc();
  // Given a bare name, the program would search the system's folders.
  std::string path = std::filesystem::absolute(options.modelPath);
  return runChild(options, path, library.isRISCV, emulator, loc,
                  [&](StringRef program) {
                    return writeProgram(path, library.modelName,
                                        library.sanitizer, program, loc);
                  });
}
