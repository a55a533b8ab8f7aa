//===- DeclareInterface.cpp - Ports and dimensions ------------------------===//

#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Import/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_DECLAREINTERFACEPASS
#include "ingot/Import/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// A dynamic axis of an input.
struct InputAxis {
  std::string name;
  size_t input;
  int64_t axis;
  int64_t low = 0;
  /// Absent unless an option mentions the axis.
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

static SmallVector<InputAxis> findDynamicAxes(ArrayRef<std::string> names,
                                              TypeRange types) {
  SmallVector<InputAxis> axes;
  for (auto [input, name, type] : llvm::enumerate(names, types))
    for (auto [axis, size] : llvm::enumerate(cast<ShapedType>(type).getShape()))
      if (ShapedType::isDynamic(size))
        axes.push_back({name + "." + std::to_string(axis), input,
                        static_cast<int64_t>(axis)});
  return axes;
}

/// Applies `NAME=N` or `NAME=LOW:HIGH` to the one of `axes` that it names.
static LogicalResult applyDimensionOption(StringRef option,
                                          MutableArrayRef<InputAxis> axes,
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

  auto *found = std::ranges::find(axes, name, &InputAxis::name);
  if (found == axes.end()) {
    if (axes.empty())
      return refuse() << "the model has no dynamic dimensions";
    InFlightDiagnostic error = refuse();
    error << "the model has no such dimension; it has ";
    llvm::interleaveComma(
        axes, error, [&](const InputAxis &axis) { error << Twine(axis.name); });
    return error;
  }
  if (found->high)
    return refuse() << "'" << name << "' is given twice";
  found->low = low;
  found->high = high;
  found->isFixed = isFixed;
  return success();
}

/// Gives an argument a static size, which its users see through a cast.
static void fixAxis(func::FuncOp entry, const InputAxis &fixed) {
  BlockArgument argument = entry.getArgument(fixed.input);
  auto type = cast<RankedTensorType>(argument.getType());
  SmallVector<int64_t> sizes(type.getShape());
  sizes[fixed.axis] = fixed.low;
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
                                   ArrayRef<InputAxis> axes) {
  MLIRContext *context = entry.getContext();
  Builder b(context);
  SmallVector<Attribute> dimensions;
  SmallVector<SmallVector<int64_t>> dimensionsOfInput(inputNames.size());
  for (const InputAxis &axis : axes) {
    if (axis.isFixed)
      continue;
    dimensionsOfInput[axis.input].push_back(std::ssize(dimensions));
    dimensions.push_back(DimensionAttr::get(context, b.getStringAttr(axis.name),
                                            axis.low, axis.high.value_or(-1)));
  }

  auto makePort = [&](StringRef name, Type type, ArrayRef<int64_t> indices) {
    return PortAttr::get(
        context, b.getStringAttr(name), cast<RankedTensorType>(type),
        indices.empty() ? nullptr : b.getDenseI64ArrayAttr(indices));
  };
  SmallVector<Attribute> inputs;
  for (auto [name, type, indices] :
       llvm::zip(inputNames, entry.getArgumentTypes(), dimensionsOfInput))
    inputs.push_back(makePort(name, type, indices));
  SmallVector<Attribute> outputs;
  for (auto [name, type] : llvm::zip(outputNames, getOutputTypes(entry)))
    outputs.push_back(makePort(name, type, {}));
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

  SmallVector<InputAxis> axes =
      findDynamicAxes(inputs, entry.getArgumentTypes());
  for (StringRef option : options)
    if (failed(applyDimensionOption(option, axes, module.getLoc())))
      return failure();
  for (const InputAxis &axis : axes)
    if (axis.isFixed)
      fixAxis(entry, axis);

  getIngotDialect(module.getContext())
      .getInterfaceAttrHelper()
      .setAttr(module, describeEntry(entry, inputs, outputs, axes));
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
