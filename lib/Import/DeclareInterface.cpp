//===- DeclareInterface.cpp - Ports and dimensions ------------------------===//

#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Dialect/StoredSizes.h"
#include "ingot/Import/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/StringSet.h"

#include <map>

namespace mlir::ingot {
#define GEN_PASS_DEF_DECLAREINTERFACEPASS
#include "ingot/Import/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// A dynamic size, which one or more axes of the inputs have.
struct InputSize {
  std::string name;
  /// Each is an input and an axis of it.
  SmallVector<std::pair<size_t, int64_t>> axes;
  int64_t low = 0;
  /// Absent unless an option mentions the size.
  std::optional<int64_t> high;
  bool isFixed = false;
};
} // namespace

//===----------------------------------------------------------------------===//
// Ports
//===----------------------------------------------------------------------===//

/// Returns the name that a converter left on an argument or a result.
static StringRef getConverterName(DictionaryAttr attributes) {
  if (!attributes)
    return {};
  if (auto path = attributes.getAs<ArrayAttr>("tf_saved_model.index_path"))
    if (auto name = dyn_cast_if_present<StringAttr>(
            path.size() == 1 ? path[0] : Attribute()))
      return name;
  for (StringRef key : {"ml_program.identifier", "onnx.name"})
    if (auto name = attributes.getAs<StringAttr>(key))
      return name;
  return {};
}

/// Returns a distinct name for each of `count` ports, whose `kind` is "input"
/// or "output".
static SmallVector<std::string> namePorts(func::FuncOp entry, StringRef kind,
                                          size_t count, ArrayAttr attributes) {
  SmallVector<StringRef> listed;
  if (auto lists = entry->getAttrOfType<DictionaryAttr>("tf.entry_function"))
    if (auto list = lists.getAs<StringAttr>((kind + "s").str()))
      list.getValue().split(listed, ',');

  SmallVector<std::string> names;
  llvm::StringSet<> taken;
  for (size_t index : llvm::seq(count)) {
    std::string name;
    if (attributes)
      name = getConverterName(cast<DictionaryAttr>(attributes[index]));
    if (name.empty() && listed.size() == count)
      name = listed[index].trim();
    if (name.empty())
      name = (kind + Twine(index)).str();
    while (!taken.insert(name).second)
      name += "_" + std::to_string(index);
    names.push_back(name);
  }
  return names;
}

/// Returns the types of the output ports. One of unknown rank has no axes until
/// lowering has found them.
static SmallVector<Type> getOutputTypes(func::FuncOp entry) {
  return llvm::map_to_vector(entry.getResultTypes(), [](Type type) -> Type {
    if (auto unranked = dyn_cast<UnrankedTensorType>(type))
      return RankedTensorType::get({}, unranked.getElementType());
    return type;
  });
}

/// Returns `element` with the signedness or the quantisation that an importer
/// left in the `attributes` of a port.
static Type getPortElement(Type element, const NamedAttrList &attributes) {
  if (auto type =
          dyn_cast_if_present<TypeAttr>(attributes.get("tfl.quantized")))
    if (auto quantized = dyn_cast<quant::QuantizedType>(type.getValue());
        quantized && quantized.getStorageType() == element)
      return quantized;
  if (attributes.get("onnx.unsigned") && element.isInteger())
    return IntegerType::get(element.getContext(),
                            element.getIntOrFloatBitWidth(),
                            IntegerType::Unsigned);
  return element;
}

static bool hasStorageInC(Type element) {
  if (auto quantized = dyn_cast<quant::QuantizedType>(element))
    element = quantized.getStorageType();
  // TOSA's odd widths are stored with their signs extended.
  if (element.isSignlessInteger(4) || element.isSignlessInteger(48))
    return true;
  if (auto integer = dyn_cast<IntegerType>(element))
    return llvm::is_contained({1U, 8U, 16U, 32U, 64U}, integer.getWidth());
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element);
}

static LogicalResult checkPorts(Location loc, StringRef kind,
                                ArrayRef<std::string> names, TypeRange types) {
  for (auto [name, type] : llvm::zip(names, types)) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!tensor || tensor.getEncoding())
      return emitError(loc)
             << "expected the " << kind << " '" << name
             << "' to be a dense tensor of known rank, found " << type;
    if (!hasStorageInC(tensor.getElementType()))
      return emitError(loc)
             << "expected the " << kind << " '" << name
             << "' to hold booleans, integers of 8, 16, 32 or 64 bits, f16, "
                "bf16, f32 or f64, found "
             << tensor.getElementType();
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Dimensions
//===----------------------------------------------------------------------===//

/// Returns the name that the model gives the dynamic axis number `dynamic` of
/// an input, if any.
static StringAttr getDimensionName(func::FuncOp entry, size_t input,
                                   size_t dynamic) {
  auto names = entry.getArgAttrOfType<ArrayAttr>(input, "onnx.dimensions");
  return names && dynamic < names.size() ? dyn_cast<StringAttr>(names[dynamic])
                                         : nullptr;
}

static SmallVector<InputSize> findDynamicSizes(func::FuncOp entry,
                                               ArrayRef<std::string> inputs) {
  SmallVector<InputSize> sizes;
  llvm::StringMap<size_t> indices;
  for (auto [input, type] : llvm::enumerate(entry.getArgumentTypes())) {
    size_t dynamic = 0;
    for (auto [axis, size] :
         llvm::enumerate(cast<ShapedType>(type).getShape())) {
      if (ShapedType::isStatic(size))
        continue;
      StringAttr given = getDimensionName(entry, input, dynamic++);
      std::string name =
          given ? given.str() : inputs[input] + "." + std::to_string(axis);
      auto [known, isNew] = indices.try_emplace(name, sizes.size());
      if (isNew)
        sizes.push_back({name});
      sizes[known->second].axes.emplace_back(input, axis);
    }
  }
  return sizes;
}

/// Applies `NAME=N` or `NAME=LOW:HIGH` to the one of `sizes` that it names.
static LogicalResult applyDimensionOption(StringRef option,
                                          MutableArrayRef<InputSize> sizes,
                                          Location loc) {
  auto refuse = [&] { return emitError(loc, "--dim ") << option << ": "; };
  auto [name, range] = option.rsplit('=');
  bool isFixed = !range.contains(':');
  auto [lowText, highText] =
      isFixed ? std::pair(range, range) : range.split(':');
  int64_t low = 0;
  int64_t high = 0;
  if (lowText.getAsInteger(10, low) || highText.getAsInteger(10, high))
    return refuse() << "expected NAME=N or NAME=LOW:HIGH";
  if (low < 0)
    return refuse() << "a size cannot be negative";
  if (low > high)
    return refuse() << "the lower bound is above the upper bound";

  auto *found = std::ranges::find(sizes, name, &InputSize::name);
  if (found == sizes.end()) {
    if (sizes.empty())
      return refuse() << "the model has no dynamic dimensions";
    InFlightDiagnostic error = refuse();
    error << "the model has no such dimension; it has ";
    llvm::interleaveComma(sizes, error, [&](const InputSize &size) {
      error << Twine(size.name);
    });
    return error;
  }
  if (found->high)
    return refuse() << "'" << name << "' is given twice";
  found->low = low;
  found->high = high;
  found->isFixed = isFixed;
  return success();
}

/// Records the sizes that the model's file stores, if it has one for each
/// dimension.
static void recordStoredSizes(ModuleOp module, func::FuncOp entry,
                              ArrayRef<InputSize> sizes) {
  SmallVector<int64_t> stored;
  for (const InputSize &size : sizes) {
    auto [input, axis] = size.axes.front();
    auto shape =
        entry.getArgAttrOfType<DenseI64ArrayAttr>(input, "tfl.stored_shape");
    if (!shape || axis >= shape.size())
      return;
    if (!size.isFixed)
      stored.push_back(shape[axis]);
  }
  if (!stored.empty())
    module->setAttr(kStoredSizes,
                    DenseI64ArrayAttr::get(module.getContext(), stored));
}

/// Gives an argument a static size, which its users see through a cast.
static void fixAxis(func::FuncOp entry, size_t input, int64_t axis,
                    int64_t size) {
  BlockArgument argument = entry.getArgument(input);
  auto type = cast<RankedTensorType>(argument.getType());
  SmallVector<int64_t> sizes(type.getShape());
  sizes[axis] = size;
  argument.setType(type.clone(sizes));
  auto b = OpBuilder::atBlockBegin(&entry.front());
  auto cast = tensor::CastOp::create(b, argument.getLoc(), type, argument);
  argument.replaceAllUsesExcept(cast, cast);
  entry.setType(b.getFunctionType(entry.front().getArgumentTypes(),
                                  entry.getResultTypes()));
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

static InterfaceAttr describeEntry(func::FuncOp entry,
                                   ArrayRef<std::string> inputNames,
                                   ArrayRef<std::string> outputNames,
                                   ArrayRef<InputSize> sizes) {
  MLIRContext *context = entry.getContext();
  Builder b(context);
  SmallVector<Attribute> dimensions;
  std::map<std::pair<size_t, int64_t>, int64_t> dimensionOfAxis;
  for (const InputSize &size : sizes) {
    if (size.isFixed)
      continue;
    for (std::pair<size_t, int64_t> axis : size.axes)
      dimensionOfAxis[axis] = std::ssize(dimensions);
    dimensions.push_back(DimensionAttr::get(context, b.getStringAttr(size.name),
                                            size.low, size.high.value_or(-1)));
  }
  SmallVector<SmallVector<int64_t>> dimensionsOfInput(inputNames.size());
  for (const auto &[axis, dimension] : dimensionOfAxis)
    dimensionsOfInput[axis.first].push_back(dimension);

  auto makePort = [&](StringRef name, Type type,
                      const NamedAttrList &attributes,
                      ArrayRef<int64_t> indices) {
    auto tensor = cast<RankedTensorType>(type);
    return PortAttr::get(
        context, b.getStringAttr(name),
        tensor.clone(getPortElement(tensor.getElementType(), attributes)),
        indices.empty() ? nullptr : b.getDenseI64ArrayAttr(indices));
  };
  SmallVector<Attribute> inputs;
  for (auto [name, type, indices] :
       llvm::zip(inputNames, entry.getArgumentTypes(), dimensionsOfInput))
    inputs.push_back(
        makePort(name, type, entry.getArgAttrDict(inputs.size()), indices));
  SmallVector<Attribute> outputs;
  for (auto [name, type] : llvm::zip(outputNames, getOutputTypes(entry)))
    outputs.push_back(
        makePort(name, type, entry.getResultAttrDict(outputs.size()), {}));
  return InterfaceAttr::get(context, b.getArrayAttr(inputs),
                            b.getArrayAttr(outputs),
                            b.getArrayAttr(dimensions));
}

static LogicalResult declareInterface(ModuleOp module,
                                      ArrayRef<std::string> options) {
  auto entry = module.lookupSymbol<func::FuncOp>("main");
  if (!entry || entry.isExternal())
    return emitError(module.getLoc(), "expected a function called 'main'");
  Location loc = entry.getLoc();
  SmallVector<std::string> inputs = namePorts(
      entry, "input", entry.getNumArguments(), entry.getArgAttrsAttr());
  SmallVector<std::string> outputs = namePorts(
      entry, "output", entry.getNumResults(), entry.getResAttrsAttr());
  if (failed(checkPorts(loc, "input", inputs, entry.getArgumentTypes())) ||
      failed(checkPorts(loc, "output", outputs, getOutputTypes(entry))))
    return failure();

  SmallVector<InputSize> sizes = findDynamicSizes(entry, inputs);
  for (StringRef option : options)
    if (failed(applyDimensionOption(option, sizes, module.getLoc())))
      return failure();
  for (const InputSize &size : sizes)
    if (size.isFixed)
      for (auto [input, axis] : size.axes)
        fixAxis(entry, input, axis, size.low);

  getIngotDialect(module.getContext())
      .getInterfaceAttrHelper()
      .setAttr(module, describeEntry(entry, inputs, outputs, sizes));
  recordStoredSizes(module, entry, sizes);
  entry.removeArgAttrsAttr();
  entry.removeResAttrsAttr();
  entry->setDiscardableAttrs(ArrayRef<NamedAttribute>());
  return success();
}

namespace {
struct DeclareInterface
    : ingot::impl::DeclareInterfacePassBase<DeclareInterface> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(declareInterface(getOperation(), dimensions)))
      signalPassFailure();
  }
};
} // namespace
