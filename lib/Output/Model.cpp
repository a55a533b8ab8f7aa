//===- Model.cpp - What the pipeline records about a model ----------------===//

#include "Model.h"

#include "ingot/Dialect/StoredSizes.h"
#include "ingot/Host/CallMemory.h"
#include "ingot/Target/Fleet.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ingot;

/// The report gives the arena for this many workers.
static constexpr int64_t kReportedWorkers = 2;

static std::optional<ingot_type> getIntegerCode(unsigned bits,
                                                bool isUnsigned) {
  if (bits > 64)
    return std::nullopt;
  if (bits == 1)
    return INGOT_TYPE_BOOL;
  unsigned doublings = llvm::Log2_32_Ceil(std::max(bits, 8U)) - 3;
  return static_cast<ingot_type>(
      (isUnsigned ? INGOT_TYPE_UINT8 : INGOT_TYPE_INT8) + doublings);
}

static std::optional<ingot_type> getTypeCode(Type element) {
  return TypeSwitch<Type, std::optional<ingot_type>>(element)
      .Case([](IntegerType type) {
        return getIntegerCode(type.getWidth(), type.isUnsigned());
      })
      .Case<quant::UniformQuantizedType, quant::UniformQuantizedPerAxisType>(
          [](quant::QuantizedType type) {
            if (!isa<IntegerType>(type.getStorageType()))
              return getTypeCode(type.getStorageType());
            return getIntegerCode(type.getStorageTypeIntegralWidth(),
                                  !type.isSigned());
          })
      .Case([](IndexType) { return INGOT_TYPE_INT64; })
      .Case([](Float16Type) { return INGOT_TYPE_FLOAT16; })
      .Case([](BFloat16Type) { return INGOT_TYPE_BFLOAT16; })
      .Case([](Float32Type) { return INGOT_TYPE_FLOAT32; })
      .Case([](Float64Type) { return INGOT_TYPE_FLOAT64; })
      .Case([](Float8E4M3FNType) { return INGOT_TYPE_FLOAT8_E4M3FN; })
      .Case([](Float8E5M2Type) { return INGOT_TYPE_FLOAT8_E5M2; })
      .Default([](Type) { return std::nullopt; });
}

static void readQuantization(Type element, ModelPort &port) {
  if (auto whole = dyn_cast<quant::UniformQuantizedType>(element)) {
    port.scales = {whole.getScale()};
    port.zeroPoints = {whole.getZeroPoint()};
  } else if (auto perAxis =
                 dyn_cast<quant::UniformQuantizedPerAxisType>(element)) {
    port.scales.assign(perAxis.getScales());
    port.zeroPoints.assign(perAxis.getZeroPoints());
    port.quantizedAxis = perAxis.getQuantizedDimension();
  }
}

static LogicalResult readPorts(ArrayAttr attributes, bool areInputs,
                               Location loc,
                               SmallVectorImpl<ModelPort> &ports) {
  for (PortAttr attribute : attributes.getAsRange<PortAttr>()) {
    Type element = attribute.getType().getElementType();
    std::optional<ingot_type> code = getTypeCode(element);
    if (!code)
      return emitError(loc, "the C interface has no type for the ")
             << element << " elements of " << attribute.getName();
    ModelPort port{attribute.getName().getValue(), *code};
    size_t dynamicAxes = 0;
    for (int64_t size : attribute.getType().getShape()) {
      bool isDynamic = ShapedType::isDynamic(size);
      port.shape.push_back(isDynamic ? INGOT_DYNAMIC : size);
      if (areInputs)
        port.dimensions.push_back(static_cast<int32_t>(
            isDynamic ? attribute.getDimensions()[dynamicAxes++] : -1));
    }
    readQuantization(element, port);
    ports.push_back(std::move(port));
  }
  return success();
}

static LogicalResult readStatistics(DictionaryAttr statistics, Model &model) {
  for (auto [key, figure] :
       {std::pair<StringRef, int64_t *>{"kernels", &model.report.kernels},
        {"dispatches", &model.report.dispatches},
        {"fallback_kernels", &model.report.fallbackKernels},
        {"table_bytes", &model.report.tableBytes},
        {"arena_fixed_bytes", &model.arenaFixedBytes},
        {"arena_worker_bytes", &model.arenaWorkerBytes}}) {
    auto value = statistics.getAs<IntegerAttr>(key);
    if (!value)
      return emitError(model.loc, "expected an integer '")
             << key << "' in 'ingot.statistics'";
    *figure = value.getValue().getSExtValue();
  }
  if (auto stamp = statistics.getAs<IntegerAttr>(kStampBytes)) {
    model.hasStamp = true;
    model.arenaFixedBytes += stamp.getValue().getSExtValue();
  }
  if (auto status = statistics.getAs<IntegerAttr>(kStatusBytes)) {
    model.hasDeviceStatus = true;
    model.arenaFixedBytes += status.getValue().getSExtValue();
  }
  model.isArenaBounded =
      !statistics.contains(kArenaOverflows) &&
      llvm::all_of(model.dimensions, [&](DimensionAttr size) {
        return size.getHigh() >= 0 || !model.storedSizes.empty();
      });
  model.needsAllocator = statistics.contains(kHeapBlocks);
  model.report.usesAllocator = model.needsAllocator;
  model.report.arenaBytes =
      model.arenaFixedBytes + (kReportedWorkers * model.arenaWorkerBytes);
  if (auto shared = statistics.getAs<IntegerAttr>(kSharedWeightBytes))
    model.report.sharedWeightBytes = shared.getValue().getSExtValue();
  return success();
}

static FailureOr<Model> readLevel(ModuleOp module, StringRef name) {
  Location loc = module.getLoc();
  IngotDialect &dialect = getIngotDialect(module.getContext());
  InterfaceAttr interface = dialect.getInterfaceAttrHelper().getAttr(module);
  ArrayAttr weights = dialect.getWeightsAttrHelper().getAttr(module);
  DictionaryAttr statistics = dialect.getStatisticsAttrHelper().getAttr(module);
  if (!interface || !statistics)
    return emitError(loc, "expected 'ingot.interface' and 'ingot.statistics' "
                          "on the module");
  if (weights && !llvm::all_of(weights, llvm::IsaPred<WeightAttr>))
    return emitError(loc, "expected only #ingot.weight in 'ingot.weights'");
  auto launched = module->getAttrOfType<ArrayAttr>(kLaunchedKernels);
  if (launched && !llvm::all_of(launched, llvm::IsaPred<StringAttr>))
    return emitError(loc, "expected only names in 'ingot.launched'");
  FailureOr<Target> target = Target::of(module);
  if (failed(target))
    return failure();

  Model model{loc, name, module, *target};
  model.report.target = target->name;
  llvm::append_range(model.dimensions,
                     interface.getDimensions().getAsRange<DimensionAttr>());
  model.storedSizes = getStoredSizes(module, model.dimensions.size());
  if (weights)
    llvm::append_range(model.weights, weights.getAsRange<WeightAttr>());
  if (launched)
    llvm::append_range(model.launchedKernels,
                       launched.getAsValueRange<StringAttr>());
  if (failed(readStatistics(statistics, model)) ||
      failed(readPorts(interface.getInputs(), /*areInputs=*/true, loc,
                       model.inputs)) ||
      failed(readPorts(interface.getOutputs(), /*areInputs=*/false, loc,
                       model.outputs)))
    return failure();
  for (auto [index, output] : llvm::enumerate(model.outputs))
    output.isAllocated = isAllocatedOutput(module, index);
  return model;
}

/// Lets the least level of a fleet, `model`, answer for `level` too.
static LogicalResult addBetterLevel(Model &model, Model level) {
  if (level.needsAllocator != model.needsAllocator ||
      level.weights != model.weights || !level.hasStamp || !model.hasStamp)
    return emitError(model.loc, "expected levels that have the same entry "
                                "points and share their weights");
  Report &report = model.report;
  report.target = kX86Fleet;
  report.kernels += level.report.kernels;
  report.fallbackKernels += level.report.fallbackKernels;
  report.tableBytes += level.report.tableBytes;
  report.dispatches = std::max(report.dispatches, level.report.dispatches);
  report.arenaBytes = std::max(report.arenaBytes, level.report.arenaBytes);
  model.arenaFixedBytes =
      std::max(model.arenaFixedBytes, level.arenaFixedBytes);
  model.arenaWorkerBytes =
      std::max(model.arenaWorkerBytes, level.arenaWorkerBytes);
  model.isArenaBounded &= level.isArenaBounded;
  level.isBetterLevel = true;
  model.betterLevels.push_back(std::move(level));
  return success();
}

FailureOr<Model> Model::read(ModuleOp module, StringRef name) {
  FailureOr<SmallVector<ModuleOp>> levels = findLevels(module);
  if (failed(levels))
    return failure();
  FailureOr<Model> model = readLevel(levels->pop_back_val(), name);
  if (failed(model))
    return failure();
  for (ModuleOp better : *levels) {
    FailureOr<Model> level = readLevel(better, name);
    if (failed(level) || failed(addBetterLevel(*model, std::move(*level))))
      return failure();
  }
  return model;
}

std::string Model::getLevelSymbol(StringRef suffix) const {
  return getSymbol(suffix) + "." + makeModelName(target.name);
}
