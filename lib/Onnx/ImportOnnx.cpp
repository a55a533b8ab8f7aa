//===- ImportOnnx.cpp - From an ONNX model to a function ------------------===//

#include "ingot/Onnx/ImportOnnx.h"

#include "OpTable.h"
#include "Scope.h"
#include "ingot/Dialect/IngotDialect.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

namespace {
/// Builds the arguments of the entry function, in order.
class InputBuilder {
public:
  InputBuilder(OnnxBuilder &b, ArrayRef<std::string> options);
  Tensor add(const proto::ValueInfo &input);

  SmallVector<DictionaryAttr> attributes;

private:
  OnnxBuilder &b;
  llvm::StringMap<Extent> dimensions;
};
} // namespace

/// Returns what `ingot-declare-interface` needs to know of a port.
static NamedAttrList describePort(Builder &b, StringRef name, Type element) {
  NamedAttrList attributes;
  attributes.set("onnx.name", b.getStringAttr(name));
  if (element.isUnsignedInteger())
    attributes.set("onnx.unsigned", b.getUnitAttr());
  return attributes;
}

InputBuilder::InputBuilder(OnnxBuilder &b, ArrayRef<std::string> options)
    : b(b) {
  // Declaring the interface checks the options, and applies bounds.
  for (StringRef option : options) {
    auto [name, text] = option.rsplit('=');
    if (int64_t size = 0; !text.getAsInteger(10, size) && size >= 0)
      dimensions[name] = size;
  }
}

Tensor InputBuilder::add(const proto::ValueInfo &input) try {
  require(input.dataType != 0, "only dense tensors are supported");
  require(input.shape.has_value(), "its rank is not given");
  Type element = getElementType(b, input.dataType);
  SmallVector<int64_t> typed;
  // Some exporters write -1 for a dynamic size.
  for (const proto::Dimension &dimension : *input.shape)
    typed.push_back(dimension.size >= 0 ? *dimension.size
                                        : ShapedType::kDynamic);
  Value argument = b.getInsertionBlock()->addArgument(
      RankedTensorType::get(typed, getSignless(element)), b.getLoc());

  // Axes of one name get the size of the first, so that they compare equal.
  Shape shape = getShape(argument);
  SmallVector<Attribute> names;
  for (auto [axis, dimension] : llvm::enumerate(*input.shape)) {
    if (shape[axis].isStatic())
      continue;
    std::string name = dimension.name.str();
    if (name.empty() || name == "?")
      name = (input.name + "." + Twine(axis)).str();
    shape[axis] = dimensions.try_emplace(name, shape[axis]).first->second;
    names.push_back(b.getStringAttr(name));
  }
  NamedAttrList port = describePort(b, input.name, element);
  port.set("onnx.dimensions", b.getArrayAttr(names));
  attributes.push_back(port.getDictionary(b.getContext()));
  b.checkShape(shape);
  return b.fromView({argument, {}, shape, getDenseStrides(shape)}, element);
} catch (const Refusal &refusal) {
  refuse("the input '" + input.name + "': " + refusal.what());
}

static void buildEntry(ModuleOp module, Import &import,
                       ArrayRef<std::string> dimensions) {
  const proto::Graph &graph = import.model.graph;
  OnnxBuilder b(module.getLoc());
  b.setInsertionPointToEnd(module.getBody());
  auto entry = func::FuncOp::create(b, "main", b.getFunctionType({}, {}));
  b.setInsertionPointToEnd(entry.addEntryBlock());

  // Old models list their weights as inputs too.
  llvm::StringSet<> stored;
  for (const proto::Tensor &initializer : graph.initializers)
    stored.insert(initializer.name);
  InputBuilder arguments(b, dimensions);
  SmallVector<std::pair<StringRef, Tensor>> inputs;
  for (const proto::ValueInfo &input : graph.inputs)
    if (!stored.contains(input.name))
      inputs.emplace_back(input.name, arguments.add(input));

  require(!graph.outputs.empty(), "the model has no outputs");
  Tensors outputs = Scope(import).lower(b, graph, inputs);
  SmallVector<Value> results;
  SmallVector<DictionaryAttr> ports;
  for (auto [info, tensor] : llvm::zip_equal(graph.outputs, outputs)) {
    require(info.dataType == 0 ||
                getElementType(b, info.dataType) == tensor.element,
            "the output '" + info.name +
                "' is declared with another type than it has");
    results.push_back(tensor.value);
    ports.push_back(describePort(b, info.name, tensor.element)
                        .getDictionary(b.getContext()));
  }
  func::ReturnOp::create(b, results);
  b.sizes.settleChoices();
  entry.setType(b.getFunctionType(entry.front().getArgumentTypes(),
                                  ValueRange(results).getTypes()));
  entry.setAllArgAttrs(arguments.attributes);
  entry.setAllResultAttrs(ports);
}

OwningOpRef<ModuleOp>
ingot::importOnnx(std::unique_ptr<llvm::MemoryBuffer> file, StringRef path,
                  ArrayRef<std::string> dimensions, MLIRContext &context) {
  context
      .loadDialect<arith::ArithDialect, cf::ControlFlowDialect,
                   func::FuncDialect, IngotDialect, linalg::LinalgDialect,
                   math::MathDialect, scf::SCFDialect, tensor::TensorDialect>();
  Location loc = FileLineColLoc::get(&context, path, 0, 0);
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  Constants::File shared = std::move(file);
  try {
    proto::Model model = proto::parseModel(shared->getBuffer());
    checkOps(model);
    Import import{model, Constants(shared, path)};
    buildEntry(*module, import, dimensions);
  } catch (const Refusal &refusal) {
    emitError(loc, refusal.what());
    return nullptr;
  } catch (const Reported &) {
    return nullptr;
  }

  // The tensors that only held shapes are dead by now.
  module->getBody()->front().walk<WalkOrder::PostOrder, ReverseIterator>(
      [](Operation *op) {
        if (isOpTriviallyDead(op))
          op->erase();
      });
  return succeeded(verify(*module)) ? std::move(module) : nullptr;
}
