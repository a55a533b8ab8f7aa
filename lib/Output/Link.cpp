//===- Link.cpp - Joining code, weights and the runner --------------------===//

#include "Link.h"

#include "RuntimeSources.h"
#include "WeightsObject.h"
#include "ingot/Output/ScratchFolder.h"
#include "lld/Common/Driver.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/Binary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

LLD_HAS_DRIVER(elf)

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

/// LLVM's instrumentation calls functions that only its own runtimes have.
static FailureOr<std::string> findSanitizingCompiler(Location loc) {
  for (StringRef name : {"clang++-22", "clang++"})
    if (llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name))
      return *path;
  return emitError(loc, "a sanitized program needs clang++-22; install the "
                        "packages clang-22 and libclang-rt-22-dev");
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
  FailureOr<std::string> compiler =
      sanitizer ? findSanitizingCompiler(loc) : findCompiler(loc);
  if (failed(compiler))
    return failure();
  std::unique_ptr<ScratchFolder> scratch = ScratchFolder::create(loc);
  if (!scratch)
    return failure();
  FailureOr<std::string> unit = unpackRuntime(*scratch, loc);
  if (failed(unit))
    return failure();
  *unit += llvm::formatv(kProgramMain, name);
  if (sanitizer == Sanitizer::Thread)
    *unit += kHaltOnRace;
  std::string unitPath = scratch->addFile("main.cpp");
  if (failed(writeFile(unitPath, loc, *unit)))
    return failure();

  std::string includes = ("-I" + scratch->getPath() + "/include").str();
  SmallVector<StringRef> arguments = {*compiler, "-std=c++17", "-pthread",
                                      includes,  unitPath,     code,
                                      "-o",      path};
  // To optimise an instrumented runner would take longer than most runs do.
  if (!sanitizer)
    arguments.push_back("-O1");
  else
    arguments.push_back(sanitizer == Sanitizer::Address ? "-fsanitize=address"
                                                        : "-fsanitize=thread");
  if (llvm::sys::ExecuteAndWait(*compiler, arguments) != 0)
    return emitError(loc) << *compiler << " could not build the program"
                          << (sanitizer ? "; the sanitizers' runtimes are in "
                                          "the package libclang-rt-22-dev"
                                        : "");
  return success();
}

FailureOr<SmallString<0>> ingot::joinObjects(ArrayRef<StringRef> parts,
                                             Location loc) {
  std::unique_ptr<ScratchFolder> scratch = ScratchFolder::create(loc);
  if (!scratch)
    return failure();
  SmallVector<std::string> files;
  for (StringRef part : parts) {
    files.push_back(scratch->addFile(std::to_string(files.size()) + ".o"));
    if (failed(writeFile(files.back(), loc, part)))
      return failure();
  }
  std::string joinedFile = scratch->addFile("joined.o");
  if (failed(runLld(files, /*isShared=*/false, joinedFile, loc)))
    return failure();

  // Two models in one program may both have a kernel of some name.
  llvm::objcopy::ConfigManager config;
  config.ELF.LocalizeHidden = true;
  SmallString<0> bytes;
  llvm::raw_svector_ostream os(bytes);
  auto joined = llvm::object::createBinary(joinedFile);
  if (llvm::Error error =
          joined ? executeObjcopyOnBinary(config, *joined->getBinary(), os)
                 : joined.takeError())
    return emitError(loc, "cannot link: ") << toString(std::move(error));
  return bytes;
}

LogicalResult ingot::linkModel(const Model &model, StringRef code,
                               const OutputOptions &options, StringRef path,
                               Timer timer) {
  TimingScope packing = timer.nest("weights");
  std::unique_ptr<ScratchFolder> scratch = ScratchFolder::create(model.loc);
  if (!scratch)
    return failure();
  std::string objects[] = {scratch->addFile("code.o"),
                           scratch->addFile("weights.o")};
  if (failed(writeFile(objects[0], model.loc, code)) ||
      failed(writeFile(objects[1], model.loc, [&](raw_ostream &os) {
        return writeWeightsObject(model, code, os);
      })))
    return failure();
  packing.stop();

  TimingScope linking = timer.nest("link");
  if (options.kind != OutputKind::Executable)
    return runLld(objects, options.kind == OutputKind::Shared, path.str(),
                  model.loc);

  std::string joined = scratch->addFile("model.o");
  if (failed(runLld(objects, /*isShared=*/false, joined, model.loc)))
    return failure();
  return writeProgram(joined, model.name, options.sanitizer, path, model.loc);
}
