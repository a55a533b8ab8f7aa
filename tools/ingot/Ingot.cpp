//===- Ingot.cpp - The ingot command --------------------------------------===//

#include "Compiler.h"
#include "ingot/Runtime/Error.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"

using namespace mlir;
using namespace mlir::ingot;

static constexpr char kHelp[] = R"(Usage: ingot COMMAND MODEL [OPTIONS]

Ingot compiles a trained model into one object file and one C header.

Commands:
  compile   Write a library, an object file or a program
  run       Run a model or a library on NumPy files
  bench     Time a model or a library
  profile   Time each kernel of a model
  inspect   Show the interface, the ops and the sizes of a model or a library
  check     Compare a model with the generic path, or with expected outputs

'ingot COMMAND --help' lists a command's options, and 'ingot --version' prints
the version.
)";

static constexpr char kVersion[] =
    "ingot " INGOT_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";

static LogicalResult dispatchCommand(const runtime::Arguments &arguments) {
  if (arguments.empty()) {
    llvm::errs() << kHelp;
    return failure();
  }
  const std::string &command = arguments.front();
  runtime::Arguments rest(arguments.begin() + 1, arguments.end());
  if (command == "compile")
    return compileCommand(rest);
  if (command == "run")
    return runCommand(rest);
  if (command == "bench")
    return benchCommand(rest);
  if (command == "profile")
    return profileCommand(rest);
  if (command == "inspect")
    return inspectCommand(rest);
  if (command == "--version")
    llvm::outs() << kVersion;
  else if (command == "--help" || command == "-h" || command == "help")
    llvm::outs() << kHelp;
  else
    throw runtime::Error(
        "unknown command '" + command +
        "'; choose from compile, run, bench, profile, inspect, check");
  return success();
}

int main(int argc, char **argv) {
  llvm::InitLLVM initialized(argc, argv);
  llvm::setBugReportMsg("This crash is a bug in Ingot. Please report it, with "
                        "the model and the text below.\n");
  auto verdict = ExitStatus::Success;
  int status =
      runtime::runMain(argc, argv, [&](const runtime::Arguments &arguments) {
        if (arguments.empty() || arguments.front() != "check")
          return succeeded(dispatchCommand(arguments));
        verdict = checkCommand({arguments.begin() + 1, arguments.end()});
        return verdict != ExitStatus::Error;
      });
  return status != 0 ? status : static_cast<int>(verdict);
}
