//===- Link.cpp - Joining code, weights and the runner --------------------===//

#include "Link.h"

#include "RuntimeSources.h"
#include "WeightsObject.h"
#include "ingot/Output/ScratchFolder.h"
#include "lld/Common/Driver.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

LLD_HAS_DRIVER(elf)

using namespace mlir;
using namespace mlir::ingot;

static constexpr char kProgramMain[] = R"(
extern "C" const ingot_descriptor *{0}();

int main(int argc, char **argv) {{
  return mlir::ingot::runtime::runProgram(*{0}(), argc, argv);
}
)";

static LogicalResult runLld(ArrayRef<std::string> objects, bool isShared,
                            const std::string &path, Location loc) {
  SmallVector<const char *> arguments = {"ld.lld", "--threads=1",
                                         // A full disk would be a SIGBUS.
                                         "--no-mmap-output-file", "-o",
                                         path.c_str()};
  if (isShared)
    arguments.append({"-shared", "-Bsymbolic", "-znow", "-zlrodata-after-bss"});
  else
    arguments.push_back("-r");
  for (const std::string &object : objects)
    arguments.push_back(object.c_str());

  std::string messages;
  llvm::raw_string_ostream os(messages);
  if (lld::lldMain(arguments, os, os, {{lld::Gnu, &lld::elf::link}}).retCode)
    return emitError(loc, "cannot link: ") << StringRef(messages).trim();
  return success();
}

static FailureOr<std::string> findCompiler(Location loc) {
  std::optional<std::string> chosen = llvm::sys::Process::GetEnv("CXX");
  SmallVector<StringRef> names = {"c++", "g++", "clang++", "clang++-22"};
  if (chosen && !chosen->empty())
    names = {*chosen};
  for (StringRef name : names)
    if (llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name))
      return *path;
  return emitError(loc, "--emit exe needs a C++ compiler, and found none of ")
         << names << "; install one, or name it in CXX";
}

/// Builds the runner, as one translation unit, around `objects`.
static LogicalResult buildProgram(const Model &model,
                                  ArrayRef<std::string> objects,
                                  const ScratchFolder &scratch,
                                  StringRef path) {
  FailureOr<std::string> compiler = findCompiler(model.loc);
  if (failed(compiler))
    return failure();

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
    if (failed(writeFile(header, model.loc, source.text)))
      return failure();
  }
  unit += llvm::formatv(kProgramMain, model.getSymbol("descriptor"));
  std::string unitPath = scratch.addFile("main.cpp");
  if (failed(writeFile(unitPath, model.loc, unit)))
    return failure();

  std::string includes = ("-I" + scratch.getPath() + "/include").str();
  SmallVector<StringRef> arguments = {*compiler,  "-std=c++17", "-O1",
                                      "-pthread", includes,     unitPath,
                                      "-o",       path};
  llvm::append_range(arguments, objects);
  if (llvm::sys::ExecuteAndWait(*compiler, arguments) != 0)
    return emitError(model.loc) << *compiler << " could not build the program";
  return success();
}

LogicalResult ingot::linkModel(const Model &model, StringRef code,
                               OutputKind kind, StringRef path) {
  std::unique_ptr<ScratchFolder> scratch = ScratchFolder::create(model.loc);
  if (!scratch)
    return failure();
  std::string objects[] = {scratch->addFile("code.o"),
                           scratch->addFile("weights.o")};
  if (failed(writeFile(objects[0], model.loc, code)) ||
      failed(writeFile(objects[1], model.loc, [&](raw_ostream &os) {
        return writeWeightsObject(model, os);
      })))
    return failure();
  if (kind != OutputKind::Executable)
    return runLld(objects, kind == OutputKind::Shared, path.str(), model.loc);

  std::string joined = scratch->addFile("model.o");
  if (failed(runLld(objects, /*isShared=*/false, joined, model.loc)))
    return failure();
  return buildProgram(model, joined, *scratch, path);
}
