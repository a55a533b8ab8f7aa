//===- Library.cpp - Loading a compiled model -----------------------------===//

#include "Library.h"

#include "ingot/Output/ScratchFolder.h"
#include "ingot/Runtime/Error.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/ELFObjectFile.h"

#include <dlfcn.h>
#include <filesystem>

using namespace mlir;
using namespace mlir::ingot;

/// Reading the symbols first keeps a foreign or truncated library away from
/// `dlopen`.
static LibraryInfo readSymbols(const std::string &path) {
  auto file = llvm::object::ObjectFile::createObjectFile(path);
  if (!file)
    throw runtime::Error(
        path + ": the library is damaged: " + llvm::toString(file.takeError()));
  llvm::StringSet<> symbols;
  for (llvm::object::ELFSymbolRef symbol :
       cast<llvm::object::ELFObjectFileBase>(file->getBinary())
           ->getDynamicSymbolIterators())
    if (std::optional name = llvm::expectedToOptional(symbol.getName()))
      symbols.insert(*name);

  SmallVector<StringRef> models;
  for (StringRef name : symbols.keys())
    if (name.consume_back("_descriptor") &&
        symbols.contains((name + "_arena_bytes").str()))
      models.push_back(name);
  if (models.size() != 1)
    throw runtime::Error(path +
                         ": expected a library with one model that Ingot "
                         "compiled, but it has " +
                         std::to_string(models.size()));
  LibraryInfo info{models.front().str()};
  info.isRISCV = file->getBinary()->makeTriple().isRISCV();
  if (symbols.contains("__asan_init"))
    info.sanitizer = Sanitizer::Address;
  else if (symbols.contains("__tsan_init"))
    info.sanitizer = Sanitizer::Thread;
  return info;
}

std::optional<LibraryInfo> ingot::inspectLibrary(const std::string &path) {
  // A pipe can be read only once, and `loadModel` reports what cannot be read.
  std::error_code error;
  llvm::file_magic magic = llvm::file_magic::unknown;
  if (std::filesystem::is_regular_file(path, error))
    error = llvm::identify_magic(path, magic);
  if (magic == llvm::file_magic::elf_relocatable)
    throw runtime::Error(path + ": an object file cannot be loaded; compile "
                                "the model to a .so");
  if (magic != llvm::file_magic::elf_shared_object)
    return std::nullopt;
  return readSymbols(path);
}

static LoadedModel openLibrary(const std::string &path,
                               const std::string &modelName) {
  std::string symbol = modelName + "_descriptor";
  // Given a bare name, `dlopen` would search the system's folders.
  void *library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW);
  void *function = library ? dlsym(library, symbol.c_str()) : nullptr;
  if (!function)
    throw runtime::Error(std::string("cannot load the library ") + dlerror());
  return {.descriptor =
              reinterpret_cast<const ingot_descriptor *(*)()>(function)(),
          .library = {library, dlclose}};
}

void ingot::addEmulatorOptions(runtime::CommandLine &commandLine,
                               EmulatorOptions &options) {
  commandLine.add(
      "--vlen", "BITS",
      "For RISC-V, the vector length of the core that qemu emulates: 128, 256, "
      "512 or 1024. The default is 256.",
      [&](const std::string &value) {
        options.vlen = runtime::parseInteger(value, Qemu::kShortestVector,
                                             Qemu::kLongestVector);
        if (!llvm::isPowerOf2_64(*options.vlen))
          throw runtime::Error("expected a power of two, but found " + value);
      });
  commandLine.add(
      "--agnostic", "keep|ones",
      "What that core leaves in the elements that RISC-V calls agnostic: those "
      "in a tail or masked off. The default is keep.",
      [&](const std::string &value) {
        if (value != "keep" && value != "ones")
          throw runtime::Error("expected keep or ones, but found '" + value +
                               "'");
        options.fillsAgnostic = value == "ones";
      });
}

void ingot::checkEmulatorOptions(bool isRISCV,
                                 const EmulatorOptions &emulator) {
  if (!isRISCV && (emulator.vlen || emulator.fillsAgnostic))
    throw runtime::Error("--vlen and --agnostic are for RISC-V code");
}

void ingot::blameModel(const std::string &path, function_ref<void()> action) {
  try {
    action();
  } catch (const runtime::Error &error) {
    throw runtime::Error(path + ": " + error.what());
  }
}

/// Loads the library at `path`, which came from the user's file `origin`.
static LoadedModel loadLibrary(const std::string &path,
                               const std::string &origin,
                               const LibraryInfo &library,
                               const EmulatorOptions &emulator) {
  checkEmulatorOptions(library.isRISCV, emulator);
  if (!library.isRISCV)
    return openLibrary(path, library.modelName);
  std::unique_ptr<EmulatedModel> model;
  blameModel(origin, [&] {
    model = std::make_unique<EmulatedModel>(path, library.modelName, emulator);
  });
  return {&model->getDescriptor(), std::move(model)};
}

static void applyToLibrary(const CompileOptions &options,
                           const ingot_descriptor &model,
                           const std::string &path,
                           runtime::CallOptions &call) {
  const std::optional<Target> &target = options.pipeline.target;
  if (!options.output.cpu.empty() || (target && target->name != model.target) ||
      !options.target.march.empty() || !options.target.mabi.empty())
    throw runtime::Error(path + ": this library is already compiled, for " +
                         model.target);
  // The targets' names are equal, so this is a GPU's model.
  if (!options.target.gpuArch.empty() &&
      options.target.gpuArch != model.gpu->architecture)
    throw runtime::Error(path + ": this library is already compiled, for " +
                         model.gpu->architecture);
  if (options.timePasses)
    throw runtime::Error(
        path +
        ": this library is already compiled, so there are no passes to time");
  for (StringRef dimension : options.pipeline.dimensions) {
    auto [name, text] = dimension.rsplit('=');
    int64_t size = 0;
    if (text.getAsInteger(10, size))
      throw runtime::Error("--dim: expected NAME=N for a library, but found '" +
                           dimension.str() + "'");
    call.dimensions[name.str()] = size;
  }
}

FailureOr<LoadedModel> ingot::loadCompiled(ModuleOp module,
                                           const std::string &path,
                                           OutputOptions output,
                                           const EmulatorOptions &emulator,
                                           Timer timer) {
  std::unique_ptr<ScratchFolder> scratch =
      ScratchFolder::create(module.getLoc());
  if (!scratch)
    return failure();
  std::string library = scratch->addFile("model.so");
  output.kind = OutputKind::Shared;
  output.name = "model";
  if (failed(writeOutput(module, output, library, timer)))
    return failure();
  return loadLibrary(library, path, readSymbols(library), emulator);
}

static FailureOr<LoadedModel> compileAndLoad(const std::string &path,
                                             const CompileOptions &options,
                                             const EmulatorOptions &emulator) {
  Compiler compiler(path, options.timePasses);
  ModuleOp module = compiler.load(options.pipeline.dimensions);
  if (!module ||
      failed(runPipeline(module, options.pipeline, compiler.getTimer())))
    return failure();
  return loadCompiled(module, path, options.output, emulator,
                      compiler.getTimer());
}

FailureOr<LoadedModel> ingot::loadLibraryOrModel(
    const std::string &path, const CompileOptions &options,
    const EmulatorOptions &emulator, runtime::CallOptions &call) {
  std::optional<LibraryInfo> library = inspectLibrary(path);
  if (options.output.sanitizer || (library && library->sanitizer))
    throw runtime::Error(path + ": sanitized code works only with 'ingot run'");
  if (!library)
    return compileAndLoad(path, options, emulator);
  LoadedModel model = loadLibrary(path, path, *library, emulator);
  applyToLibrary(options, *model.descriptor, path, call);
  return model;
}
