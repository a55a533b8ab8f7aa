//===- Exports.cpp - The symbols that a compiled model exports ------------===//

#include "Exports.h"

#include "GpuRuntime.h"
#include "ProcessorCheck.h"
#include "WeightsObject.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

#include <array>

using namespace mlir;
using namespace mlir::ingot;

/// One for each `ingot_status` of a CPU, in order.
static constexpr StringLiteral kStatusMessages[] = {
    "success",
    "a required pointer is null",
    "the arena is too small",
    "the arena is not aligned to 64 bytes",
    "a dimension is out of range",
    "the dimensions give shapes that do not match",
    "an index is out of range",
    "the allocator has no memory",
    "the model needs an allocator; call run_ex",
    "the size of the call's struct is too small",
    "the processor lacks instructions that the model needs"};
static_assert(std::size(kStatusMessages) == INGOT_ERROR_PROCESSOR + 1);

namespace {
/// Builds the structs of Abi.h as constants. Their members follow that file,
/// and LLVM pads them as C does.
class ExportBuilder {
public:
  ExportBuilder(llvm::Module &code, const Model &model)
      : code(code), model(model), b(code.getContext()) {}

  void defineErrorString();
  llvm::Constant *defineDescriptor(StringRef features);

  /// Defines the `Program` of lib/Runtime/Gpu/Context.h.
  void defineGpuProgram(llvm::Constant *descriptor, llvm::Function *enqueue);

private:
  llvm::Constant *store(llvm::Constant *value) {
    return new llvm::GlobalVariable(code, value->getType(), /*isConstant=*/true,
                                    llvm::GlobalValue::PrivateLinkage, value,
                                    "descriptor");
  }

  llvm::Constant *storeString(StringRef text) {
    return store(llvm::ConstantDataArray::getString(code.getContext(), text));
  }

  template <typename T>
  llvm::Constant *storeArray(const SmallVector<T> &values) {
    return store(llvm::ConstantDataArray::get(code.getContext(), values));
  }

  llvm::Constant *storeStruct(ArrayRef<llvm::Constant *> members) {
    return store(llvm::ConstantStruct::getAnon(code.getContext(), members));
  }

  /// Returns an array of what `storeItem` returns for each of `items`.
  template <typename Range, typename Function>
  llvm::Constant *storeList(const Range &items, Function storeItem) {
    return store(llvm::ConstantArray::get(
        llvm::ArrayType::get(b.getPtrTy(), std::size(items)),
        llvm::map_to_vector(items, storeItem)));
  }

  llvm::Constant *getInt32(int64_t value) {
    return llvm::ConstantInt::getSigned(b.getInt32Ty(), value);
  }

  llvm::Constant *storePort(const ModelPort &port, bool isInput);
  llvm::Constant *storeDimension(DimensionAttr dimension);

  llvm::Constant *storeGpuFunctions();

  /// Declares a function of the GPU's runtime, whose address alone is needed.
  llvm::Function *declareFunction(StringRef suffix);

  /// Starts a function that returns a pointer.
  llvm::Function *startFunction(StringRef suffix,
                                ArrayRef<llvm::Type *> parameters);

  llvm::Module &code;
  const Model &model;
  llvm::IRBuilder<> b;
};
} // namespace

/// Gives `value` exactly this name, which LLVM would not if it were in use.
static void takeSymbol(llvm::GlobalValue &value, const std::string &name) {
  if (llvm::GlobalValue *holder = value.getParent()->getNamedValue(name))
    holder->setName(name + ".internal");
  value.setName(name);
}

llvm::Function *
ExportBuilder::startFunction(StringRef suffix,
                             ArrayRef<llvm::Type *> parameters) {
  auto *function = llvm::Function::Create(
      llvm::FunctionType::get(b.getPtrTy(), parameters, /*isVarArg=*/false),
      llvm::GlobalValue::ExternalLinkage, "", code);
  takeSymbol(*function, model.getSymbol(suffix));
  b.SetInsertPoint(llvm::BasicBlock::Create(code.getContext(), "", function));
  return function;
}

llvm::Function *ExportBuilder::declareFunction(StringRef suffix) {
  auto *function = llvm::Function::Create(
      llvm::FunctionType::get(b.getVoidTy(), /*isVarArg=*/true),
      llvm::GlobalValue::ExternalLinkage, "", code);
  takeSymbol(*function, model.getSymbol(suffix));
  return function;
}

void ExportBuilder::defineErrorString() {
  SmallVector<std::string> texts(std::begin(kStatusMessages),
                                 std::end(kStatusMessages));
  if (model.target.isGpu())
    texts.append(getGpuStatusMessages(model.target));
  texts.push_back("unknown error code");
  llvm::Constant *messages =
      storeList(texts, [&](StringRef text) { return storeString(text); });
  llvm::Function *function = startFunction("error_string", {b.getInt32Ty()});
  llvm::Value *index = b.CreateBinaryIntrinsic(
      llvm::Intrinsic::umin, function->getArg(0), b.getInt32(texts.size() - 1));
  b.CreateRet(
      b.CreateLoad(b.getPtrTy(), b.CreateGEP(b.getPtrTy(), messages, index)));
}

llvm::Constant *ExportBuilder::storePort(const ModelPort &port, bool isInput) {
  llvm::Constant *null = llvm::ConstantPointerNull::get(b.getPtrTy());
  llvm::Constant *quantization = null;
  if (!port.scales.empty())
    quantization = storeStruct(
        {getInt32(port.quantizedAxis), getInt32(std::ssize(port.scales)),
         storeArray(port.scales), storeArray(port.zeroPoints)});
  return storeStruct({storeString(port.name), getInt32(port.type),
                      getInt32(std::ssize(port.shape)), storeArray(port.shape),
                      isInput ? storeArray(port.dimensions) : null,
                      quantization, getInt32(port.isAllocated)});
}

llvm::Constant *ExportBuilder::storeDimension(DimensionAttr dimension) {
  int64_t high = dimension.getHigh() < 0 ? INT64_MAX : dimension.getHigh();
  int64_t stored = -1;
  for (auto [other, size] : llvm::zip(model.dimensions, model.storedSizes))
    if (other == dimension)
      stored = size;
  return storeStruct({storeString(dimension.getName()),
                      b.getInt64(dimension.getLow()), b.getInt64(high),
                      b.getInt64(stored)});
}

llvm::Constant *ExportBuilder::storeGpuFunctions() {
  SmallVector<llvm::Constant *> members = {storeString(model.target.gpuArch)};
  for (StringRef suffix : kGpuFunctions)
    members.push_back(declareFunction(suffix));
  return storeStruct(members);
}

llvm::Constant *ExportBuilder::defineDescriptor(StringRef features) {
  auto getFunction = [&](StringRef suffix) {
    return code.getFunction(model.getSymbol(suffix));
  };
  llvm::Constant *null = llvm::ConstantPointerNull::get(b.getPtrTy());
  bool isGpu = model.target.isGpu();
  llvm::Constant *descriptor = storeStruct(
      {getInt32(INGOT_ABI_VERSION), getInt32(std::ssize(model.inputs)),
       getInt32(std::ssize(model.outputs)),
       getInt32(std::ssize(model.dimensions)), storeString(model.name),
       storeString(model.report.target), storeString(features),
       storeList(model.inputs,
                 [&](const ModelPort &port) { return storePort(port, true); }),
       storeList(model.outputs,
                 [&](const ModelPort &port) { return storePort(port, false); }),
       storeList(model.dimensions,
                 [&](DimensionAttr size) { return storeDimension(size); }),
       getFunction("arena_bytes"), getFunction("output_shapes"),
       isGpu ? declareFunction("run") : getFunction("run"),
       getFunction("error_string"),
       model.needsAllocator ? getFunction("run_ex") : null,
       isGpu ? storeGpuFunctions() : null});
  startFunction("descriptor", {});
  b.CreateRet(descriptor);
  return descriptor;
}

void ExportBuilder::defineGpuProgram(llvm::Constant *descriptor,
                                     llvm::Function *enqueue) {
  llvm::GlobalVariable *weights =
      code.getOrInsertGlobal(model.getWeightsSymbol(), b.getInt8Ty());
  auto *program = cast<llvm::GlobalVariable>(
      storeStruct({descriptor, storeString(model.deviceCode),
                   b.getInt64(model.deviceCode.size()),
                   storeList(model.launchedKernels,
                             [&](StringRef name) { return storeString(name); }),
                   b.getInt64(model.launchedKernels.size()), weights,
                   b.getInt64(countWeightBytes(model)),
                   b.getInt64(model.hasDeviceStatus), enqueue}));
  takeSymbol(*program, "ingot_gpu_program");
  program->setLinkage(llvm::GlobalValue::ExternalLinkage);
  // The bound on the stack starts from the functions that are external.
  enqueue->setLinkage(llvm::GlobalValue::ExternalLinkage);
  for (llvm::GlobalValue *value :
       std::array<llvm::GlobalValue *, 3>{weights, program, enqueue})
    value->setVisibility(llvm::GlobalValue::HiddenVisibility);
}

static llvm::Function *findEntry(llvm::Module &code, const Model &model,
                                 StringRef suffix) {
  llvm::Function *entry = code.getFunction(("ingot_" + suffix).str());
  if (entry && !entry->isDeclaration())
    return entry;
  emitError(model.loc, "expected a function 'ingot_") << suffix << "'";
  return nullptr;
}

/// Makes every definition internal, and gives the weights the model's name.
static void internalize(llvm::Module &code, const Model &model) {
  for (llvm::GlobalValue &value : code.global_values())
    if (!value.isDeclaration() && !value.hasLocalLinkage())
      value.setLinkage(llvm::GlobalValue::InternalLinkage);
  if (llvm::GlobalVariable *weights = code.getNamedGlobal("ingot_weights")) {
    takeSymbol(*weights, model.getWeightsSymbol());
    weights->setVisibility(llvm::GlobalValue::HiddenVisibility);
  }
}

static StringRef getRunSuffix(const Model &model) {
  return model.needsAllocator ? "run_ex" : "run";
}

LogicalResult ingot::defineLevelEntry(llvm::Module &code, const Model &level) {
  internalize(code, level);
  llvm::Function *run = findEntry(code, level, getRunSuffix(level));
  if (!run)
    return failure();
  run->setLinkage(llvm::GlobalValue::ExternalLinkage);
  takeSymbol(*run, level.getLevelSymbol(getRunSuffix(level)));
  return success();
}

/// Lets the function that runs `model` choose the best level that the processor
/// has the `features` for.
static void addLevelChoice(llvm::Module &code, const Model &model,
                           ArrayRef<std::string> features) {
  StringRef suffix = getRunSuffix(model);
  llvm::Function *run = code.getFunction(model.getSymbol(suffix));
  SmallVector<ProcessorChoice> choices;
  for (auto [level, needed] : llvm::zip(model.betterLevels, features)) {
    auto *better = llvm::Function::Create(run->getFunctionType(),
                                          llvm::GlobalValue::ExternalLinkage,
                                          level.getLevelSymbol(suffix), code);
    // That hides the definition too, once the two are linked.
    better->setVisibility(llvm::GlobalValue::HiddenVisibility);
    choices.push_back({better, needed});
  }
  choices.push_back({run, features.back()});
  addProcessorCheck(choices);
}

LogicalResult ingot::defineExports(llvm::Module &code, const Model &model,
                                   ArrayRef<std::string> features) {
  internalize(code, model);

  // For a GPU, the runtime has `run`.
  bool isGpu = model.target.isGpu();
  llvm::Function *enqueue = isGpu ? findEntry(code, model, "enqueue") : nullptr;
  if (isGpu && !enqueue)
    return failure();
  SmallVector<StringRef> suffixes = {"arena_bytes", "output_shapes"};
  if (!isGpu)
    suffixes.insert(suffixes.begin(), "run");
  if (model.needsAllocator)
    suffixes.push_back("run_ex");
  for (StringRef suffix : suffixes) {
    llvm::Function *entry = findEntry(code, model, suffix);
    if (!entry)
      return failure();
    entry->setLinkage(llvm::GlobalValue::ExternalLinkage);
    // C on rv64 expects all of a register to hold an `int`.
    if (model.target.isRISCV() && entry->getReturnType()->isIntegerTy(32))
      entry->addRetAttr(llvm::Attribute::SExt);
    takeSymbol(*entry, model.getSymbol(suffix));
  }

  if (model.hasStamp)
    addLevelChoice(code, model, features);

  ExportBuilder builder(code, model);
  builder.defineErrorString();
  llvm::Constant *descriptor =
      builder.defineDescriptor(isGpu ? "" : features.back());
  if (isGpu)
    builder.defineGpuProgram(descriptor, enqueue);
  if (model.hasStamp)
    for (StringRef suffix :
         {"arena_bytes", "output_shapes", "error_string", "descriptor"})
      keepToBaseline(*code.getFunction(model.getSymbol(suffix)));
  return success();
}
