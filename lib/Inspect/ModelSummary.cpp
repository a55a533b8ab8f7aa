//===- ModelSummary.cpp - The interface of a model ------------------------===//

#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Dialect/StoredSizes.h"
#include "ingot/Host/CallMemory.h"
#include "ingot/Inspect/Summary.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::inspect;

static std::string nameElement(Type element) {
  bool isUnsigned = element.isUnsignedInteger();
  if (auto quantized = dyn_cast<quant::QuantizedType>(element)) {
    isUnsigned = !quantized.isSigned();
    element = quantized.getStorageType();
  }
  unsigned bits = element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 64;
  if (isa<FloatType>(element))
    return (element.isBF16() ? "bfloat" : "float") + std::to_string(bits);
  if (bits == 1)
    return "bool";
  // The caller stores an odd width in the next wider type.
  return (isUnsigned ? "uint" : "int") +
         std::to_string(llvm::bit_ceil(std::max(bits, 8U)));
}

static Port summarizePort(PortAttr attribute, ArrayRef<Dimension> dimensions) {
  Type element = attribute.getType().getElementType();
  std::vector<Survey::Axis> axes;
  ArrayRef<int64_t> dynamic;
  if (attribute.getDimensions())
    dynamic = attribute.getDimensions();
  for (int64_t size : attribute.getType().getShape()) {
    if (ShapedType::isStatic(size))
      axes.push_back({size});
    else
      axes.push_back({-1, dynamic.empty()
                              ? ""
                              : dimensions[dynamic.consume_front()].name});
  }
  Port port{{attribute.getName().str(), nameElement(element), std::move(axes)}};
  if (auto whole = dyn_cast<quant::UniformQuantizedType>(element)) {
    port.scales = {whole.getScale()};
    port.zeroPoints = {whole.getZeroPoint()};
  } else if (auto each =
                 dyn_cast<quant::UniformQuantizedPerAxisType>(element)) {
    port.scales = each.getScales();
    port.zeroPoints = each.getZeroPoints();
    port.quantizedAxis = each.getQuantizedDimension();
  }
  return port;
}

/// Only the model's file names the dynamic axes of an output.
static void nameAxes(Port &port, const Survey::Port &declared) {
  if (!port.shape || !declared.shape ||
      port.shape->size() != declared.shape->size())
    return;
  for (auto [axis, named] : llvm::zip_equal(*port.shape, *declared.shape))
    if (axis.size < 0)
      axis.name = named.name;
}

static void readInterface(ModuleOp module, InterfaceAttr interface,
                          Summary &summary) {
  ArrayRef<int64_t> stored =
      getStoredSizes(module, interface.getDimensions().size());
  for (auto size : interface.getDimensions().getAsRange<DimensionAttr>()) {
    Dimension dimension{size.getName().str(), size.getLow()};
    if (size.getHigh() >= 0)
      dimension.high = size.getHigh();
    if (!stored.empty())
      dimension.stored = stored.consume_front();
    summary.dimensions.push_back(dimension);
  }
  for (auto port : interface.getInputs().getAsRange<PortAttr>())
    summary.inputs.push_back(summarizePort(port, summary.dimensions));
  for (auto port : interface.getOutputs().getAsRange<PortAttr>()) {
    bool isAllocated = isAllocatedOutput(module, summary.outputs.size());
    summary.outputs.push_back(summarizePort(port, summary.dimensions));
    summary.outputs.back().isAllocated = isAllocated;
  }
}

/// Names the dimensions as the import would have.
static void readDeclaredPorts(const Survey &survey, Summary &summary) {
  llvm::StringSet<> known;
  for (Survey::Port input : survey.inputs) {
    for (auto [index, axis] :
         llvm::enumerate(input.shape ? MutableArrayRef(*input.shape)
                                     : MutableArrayRef<Survey::Axis>())) {
      if (axis.size < 0 && axis.name.empty())
        axis.name = input.name + "." + std::to_string(index);
      if (axis.size < 0 && known.insert(axis.name).second)
        summary.dimensions.push_back({axis.name});
    }
    summary.inputs.push_back({std::move(input)});
  }
  for (const Survey::Port &output : survey.outputs)
    summary.outputs.push_back({output});
}

Summary Summary::ofModel(const Survey &survey, ModuleOp module) {
  Summary summary{
      .format = survey.format, .ops = survey.ops, .opOfNode = survey.opOfNode};
  InterfaceAttr interface;
  if (module)
    interface = getIngotDialect(module.getContext())
                    .getInterfaceAttrHelper()
                    .getAttr(module);
  if (!interface) {
    readDeclaredPorts(survey, summary);
    return summary;
  }
  readInterface(module, interface, summary);
  for (auto [port, declared] : llvm::zip(summary.outputs, survey.outputs))
    nameAxes(port, declared);
  return summary;
}
