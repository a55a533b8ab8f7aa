//===- ObjectCode.cpp - A model's code, compiled in parallel --------------===//

#include "ObjectCode.h"

#include "ArithmeticHelpers.h"
#include "BaselineHelpers.h"
#include "CodeGenerator.h"
#include "Exports.h"
#include "GpuRuntime.h"
#include "Link.h"
#include "Parts.h"
#include "mlir/IR/Threading.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Object/ObjectFile.h"

using namespace mlir;
using namespace mlir::ingot;

/// Gives `code` the exports of `model`, for the processor that `cpu` names.
static LogicalResult exportModel(llvm::Module &code, const Model &model,
                                 const CodeGenerator &generator,
                                 StringRef cpu) {
  if (model.isBetterLevel)
    return defineLevelEntry(code, model);
  SmallVector<std::string> features;
  for (const Model &level : model.betterLevels) {
    FailureOr<CodeGenerator> better =
        CodeGenerator::create(level.target, cpu, model.loc);
    if (failed(better))
      return failure();
    features.push_back(better->getFeatures());
  }
  features.push_back(generator.getFeatures());
  return defineExports(code, model, features);
}

/// Returns `module` as optimised LLVM IR, or null after an error. It is the one
/// of `model`, which has the entry points, or a part that was split off.
static std::unique_ptr<llvm::Module> translateAndOptimize(
    ModuleOp module, const Model &model, const CodeGenerator &generator,
    const OutputOptions &options, llvm::LLVMContext &context, Timer timer) {
  TimingScope translating = timer.nest("translate");
  std::unique_ptr<llvm::Module> code = generator.translate(module, context);
  if (!code || (module == model.module &&
                failed(exportModel(*code, model, generator, options.cpu))))
    return nullptr;
  translating.stop();
  TimingScope optimizing = timer.nest("optimize");
  generator.optimize(*code, options.sanitizer);
  return code;
}

/// Adds the better levels of `model` to its `code`. Each function names its own
/// processor, so one back end generates them all.
static LogicalResult linkBetterLevels(llvm::Module &code, const Model &model,
                                      const OutputOptions &options) {
  for (const Model &level : model.betterLevels) {
    FailureOr<CodeGenerator> generator =
        CodeGenerator::create(level.target, options.cpu, model.loc);
    if (failed(generator))
      return failure();
    std::unique_ptr<llvm::Module> better = translateAndOptimize(
        level.module, level, *generator, options, code.getContext(), {});
    if (!better)
      return failure();
    if (llvm::Linker::linkModules(code, std::move(better)))
      return emitError(model.loc, "cannot link the level ")
             << level.target.name;
  }
  return success();
}

LogicalResult ingot::writeListing(const Model &model,
                                  const OutputOptions &options,
                                  raw_ostream &os) {
  FailureOr<CodeGenerator> generator =
      CodeGenerator::create(model.target, options.cpu, model.loc);
  if (failed(generator))
    return failure();
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code = translateAndOptimize(
      model.module, model, *generator, options, context, {});
  if (!code || failed(linkBetterLevels(*code, model, options)))
    return failure();
  if (options.kind == OutputKind::LLVM) {
    os << *code;
    return success();
  }
  FailureOr<MachineCode> assembly =
      generator->generate(*code, llvm::CodeGenFileType::AssemblyFile);
  if (succeeded(assembly))
    os << assembly->bytes;
  return assembly;
}

/// Compiles the arithmetic helpers that `objects` call. The result has no bytes
/// if they call none.
static FailureOr<MachineCode> compileHelpers(ArrayRef<MachineCode> objects,
                                             const Model &model,
                                             const CodeGenerator &generator) {
  llvm::LLVMContext context;
  OwningOpRef<ModuleOp> empty = ModuleOp::create(model.loc);
  std::unique_ptr<llvm::Module> code = generator.translate(*empty, context);
  for (const MachineCode &object : objects) {
    std::unique_ptr<llvm::object::ObjectFile> file =
        llvm::cantFail(llvm::object::ObjectFile::createObjectFile(
            llvm::MemoryBufferRef(object.bytes, model.name)));
    for (llvm::object::SymbolRef symbol : file->symbols()) {
      if (!(llvm::cantFail(symbol.getFlags()) &
            llvm::object::SymbolRef::SF_Undefined))
        continue;
      StringRef name = llvm::cantFail(symbol.getName());
      defineArithmeticHelper(name, model.target, *code);
      if (model.target.isGpu())
        defineBaselineHelper(name, *code);
    }
  }
  if (code->empty())
    return MachineCode();
  generator.optimize(*code, /*sanitizer=*/std::nullopt);
  return generator.generate(*code, llvm::CodeGenFileType::ObjectFile);
}

FailureOr<ObjectCode> ingot::compileToObject(const Model &model,
                                             const OutputOptions &options,
                                             Timer timer) {
  // A bad processor is reported once, and not by each part.
  FailureOr<CodeGenerator> forHelpers =
      CodeGenerator::create(model.target, options.cpu, model.loc);
  if (failed(forHelpers))
    return failure();
  ModuleOp module = model.module;
  SmallVector<OwningOpRef<ModuleOp>> parts = splitOffKernels(module);

  // The host comes first, since nothing bounds its size.
  std::vector<MachineCode> objects(1 + parts.size());
  auto compilePart = [&](size_t index) -> LogicalResult {
    FailureOr<CodeGenerator> generator =
        CodeGenerator::create(model.target, options.cpu, model.loc);
    if (failed(generator))
      return failure();
    llvm::LLVMContext context;
    std::unique_ptr<llvm::Module> code =
        translateAndOptimize(index == 0 ? module : *parts[index - 1], model,
                             *generator, options, context, timer);
    if (!code)
      return failure();
    TimingScope generating = timer.nest("generate");
    FailureOr<MachineCode> object =
        generator->generate(*code, llvm::CodeGenFileType::ObjectFile);
    if (failed(object))
      return failure();
    objects[index] = std::move(*object);
    return success();
  };
  if (failed(failableParallelForEachN(module.getContext(), 0, objects.size(),
                                      compilePart)))
    return failure();

  int64_t kernelStackBytes = 0;
  for (const MachineCode &kernels : llvm::drop_begin(objects))
    kernelStackBytes = std::max(kernelStackBytes, kernels.stack.deepest);
  const StackDepth &host = objects.front().stack;
  int64_t stackBytes =
      std::max(host.deepest, host.atIndirectCall + kernelStackBytes);

  FailureOr<MachineCode> helpers = compileHelpers(objects, model, *forHelpers);
  if (failed(helpers))
    return failure();
  stackBytes += helpers->stack.deepest;
  if (!helpers->bytes.empty())
    objects.push_back(std::move(*helpers));
  if (model.target.isGpu())
    objects.push_back({getGpuRuntime(model)});
  for (const Model &level : model.betterLevels) {
    FailureOr<ObjectCode> better = compileToObject(level, options, timer);
    if (failed(better))
      return failure();
    // A jump leads there, so no frame of this level lies below it.
    stackBytes = std::max(stackBytes, better->stackBytes);
    objects.push_back({std::move(better->bytes)});
  }
  if (objects.size() == 1)
    return ObjectCode{std::move(objects.front().bytes), stackBytes};

  TimingScope joining = timer.nest("join");
  FailureOr<SmallString<0>> joined = joinObjects(
      llvm::map_to_vector(objects,
                          [](MachineCode &code) { return code.bytes.str(); }),
      model.loc);
  if (failed(joined))
    return failure();
  return ObjectCode{std::move(*joined), stackBytes};
}
