//===- Program.cpp - A model and the runner, as one program ---------------===//

#include "llvm/Support/Program.h"
#include "RuntimeSources.h"
#include "WeightsObject.h"
#include "ingot/Output/Output.h"
#include "ingot/Output/ScratchFolder.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace mlir;
using namespace mlir::ingot;

static constexpr char kProgramMain[] = R"(
extern "C" const ingot_descriptor *{0}_descriptor();

int main(int argc, char **argv) {{
  return mlir::ingot::runtime::runProgram(*{0}_descriptor(), argc, argv);
}
)";

/// A run with a race must not go on to write its outputs.
static constexpr char kHaltOnRace[] = R"(
extern "C" const char *__tsan_default_options() { return "halt_on_error=1"; }
)";

/// LeakSanitizer stops the world with ptrace, which qemu lacks.
static constexpr char kNoLeakCheck[] = R"(
extern "C" const char *__asan_default_options() { return "detect_leaks=0"; }
)";

namespace {
/// A C++ compiler that can build a program around some code.
struct Toolchain {
  /// The environment variable that names another compiler, if one may.
  StringRef variable;
  SmallVector<StringRef> names;
  /// The Debian packages that it comes in.
  StringRef packages;
  SmallVector<StringRef> options;
  /// Source text to add to the runner's.
  StringRef source;
  StringRef linkerScript;
};
} // namespace

static Toolchain chooseHostToolchain(std::optional<Sanitizer> sanitizer) {
  if (!sanitizer)
    return {"CXX", {"c++", "g++", "clang++", "clang++-22"}, "g++", {"-O1"}};
  // LLVM's instrumentation calls functions that only its own runtimes have. To
  // optimise an instrumented runner would take longer than most runs do.
  bool isThread = sanitizer == Sanitizer::Thread;
  return {"",
          {"clang++-22", "clang++"},
          "clang-22 and libclang-rt-22-dev",
          {isThread ? "-fsanitize=thread" : "-fsanitize=address"},
          isThread ? kHaltOnRace : ""};
}

static FailureOr<Toolchain>
chooseRISCVToolchain(const llvm::object::ELFObjectFileBase &code,
                     std::optional<Sanitizer> sanitizer, Location loc) {
  unsigned floatAbi = code.getPlatformFlags() & llvm::ELF::EF_RISCV_FLOAT_ABI;
  if (!code.is64Bit() || floatAbi != llvm::ELF::EF_RISCV_FLOAT_ABI_DOUBLE)
    return emitError(loc, "a program is for Linux, whose ABI on RISC-V is "
                          "lp64d; for another ABI, compile to an object file");
  if (sanitizer == Sanitizer::Thread)
    return emitError(loc, "there is no ThreadSanitizer for RISC-V programs");
  // Boards and qemu then need no libraries, but a sanitizer must be dynamic.
  Toolchain toolchain{"RISCV_CXX",
                      {"riscv64-linux-gnu-g++"},
                      "g++-riscv64-linux-gnu",
                      {"-O1", "-static"}};
  toolchain.linkerScript = kWeightsLastScript;
  if (sanitizer) {
    // GCC 12 would instrument the runner for another address of shadow memory
    // than its own runtime has.
    toolchain.options = {"-Wl,--push-state,--no-as-needed,-lasan,--pop-state"};
    toolchain.source = kNoLeakCheck;
  }
  return toolchain;
}

/// Returns the toolchain for the object or the library at `path`.
static FailureOr<Toolchain> chooseToolchain(StringRef path,
                                            std::optional<Sanitizer> sanitizer,
                                            Location loc) {
  auto file = llvm::object::ObjectFile::createObjectFile(path);
  if (!file)
    return emitError(loc, llvm::toString(file.takeError()));
  const auto &code = cast<llvm::object::ELFObjectFileBase>(*file->getBinary());
  if (code.getEMachine() == llvm::ELF::EM_RISCV)
    return chooseRISCVToolchain(code, sanitizer, loc);
  return chooseHostToolchain(sanitizer);
}

static FailureOr<std::string> findCompiler(const Toolchain &toolchain,
                                           Location loc) {
  std::optional<std::string> chosen =
      llvm::sys::Process::GetEnv(toolchain.variable);
  SmallVector<StringRef> names = toolchain.names;
  if (chosen && !chosen->empty())
    names = {*chosen};
  for (StringRef name : names)
    if (llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name))
      return *path;
  InFlightDiagnostic error =
      emitError(loc, "a program needs a C++ compiler, and found none of ")
      << names << "; install " << toolchain.packages;
  if (!toolchain.variable.empty())
    error << ", or name another in " << toolchain.variable;
  return error;
}

/// Writes the runtime's headers to `scratch`, and returns the rest of it as one
/// translation unit.
static FailureOr<std::string> unpackRuntime(const ScratchFolder &scratch,
                                            Location loc) {
  std::string unit;
  for (const RuntimeSource &source : getRuntimeSources()) {
    if (source.path.ends_with(".cpp")) {
      unit += source.text;
      continue;
    }
    // If there is no folder, writing the file says why.
    std::string header = scratch.addFile(source.path);
    std::ignore =
        llvm::sys::fs::create_directories(llvm::sys::path::parent_path(header));
    if (failed(writeFile(header, loc, source.text)))
      return failure();
  }
  return unit;
}

LogicalResult ingot::writeProgram(StringRef code, StringRef name,
                                  std::optional<Sanitizer> sanitizer,
                                  StringRef path, Location loc) {
  FailureOr<Toolchain> toolchain = chooseToolchain(code, sanitizer, loc);
  if (failed(toolchain))
    return failure();
  FailureOr<std::string> compiler = findCompiler(*toolchain, loc);
  if (failed(compiler))
    return failure();
  std::unique_ptr<ScratchFolder> scratch = ScratchFolder::create(loc);
  if (!scratch)
    return failure();
  FailureOr<std::string> unit = unpackRuntime(*scratch, loc);
  if (failed(unit))
    return failure();
  *unit += llvm::formatv(kProgramMain, name);
  *unit += toolchain->source;
  std::string unitPath = scratch->addFile("main.cpp");
  if (failed(writeFile(unitPath, loc, *unit)))
    return failure();

  std::string includes = ("-I" + scratch->getPath() + "/include").str();
  SmallVector<StringRef> arguments = {*compiler, "-std=c++17", "-pthread"};
  arguments.append(toolchain->options);
  arguments.append({includes, unitPath, code, "-o", path});
  std::string scriptPath = scratch->addFile("weights.ld");
  if (!toolchain->linkerScript.empty()) {
    if (failed(writeFile(scriptPath, loc, toolchain->linkerScript)))
      return failure();
    arguments.append({"-T", scriptPath});
  }
  if (llvm::sys::ExecuteAndWait(*compiler, arguments) != 0)
    return emitError(loc) << *compiler
                          << " could not build the program, which takes all of "
                          << toolchain->packages;
  return success();
}
