//===- EntryBuilder.cpp - The function that a model becomes ---------------===//

#include "ingot/Lowering/EntryBuilder.h"

#include "ingot/Dialect/IngotDialect.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::lowering;

static DictionaryAttr describePort(Builder &b, StringRef name, Type element,
                                   NamedAttrList &attributes) {
  attributes.set("onnx.name", b.getStringAttr(name));
  if (element.isUnsignedInteger())
    attributes.set("onnx.unsigned", b.getUnitAttr());
  return attributes.getDictionary(b.getContext());
}

EntryBuilder::EntryBuilder(TensorBuilder &b, ModuleOp module,
                           ArrayRef<std::string> options)
    : b(b) {
  b.setInsertionPointToEnd(module.getBody());
  entry = func::FuncOp::create(b, "main", b.getFunctionType({}, {}));
  b.setInsertionPointToEnd(entry.addEntryBlock());
  // Declaring the interface checks the options, and applies bounds.
  for (StringRef option : options) {
    auto [name, text] = option.rsplit('=');
    if (int64_t size = 0; !text.getAsInteger(10, size) && size >= 0)
      dimensions[name] = size;
  }
}

Tensor EntryBuilder::addInput(StringRef name, Type element,
                              ArrayRef<InputAxis> axes,
                              NamedAttrList attributes) {
  SmallVector<int64_t> typed;
  for (const InputAxis &axis : axes)
    typed.push_back(axis.size >= 0 ? axis.size : ShapedType::kDynamic);
  Value argument = entry.front().addArgument(
      RankedTensorType::get(typed, getSignless(element)), b.getLoc());

  // Axes of one name get the size of the first, so that they compare equal.
  Shape shape = getShape(argument);
  SmallVector<Attribute> names;
  for (auto [index, axis] : llvm::enumerate(axes)) {
    if (shape[index].isStatic())
      continue;
    std::string dimension =
        axis.name.empty() ? (name + "." + Twine(index)).str() : axis.name;
    shape[index] =
        dimensions.try_emplace(dimension, shape[index]).first->second;
    names.push_back(b.getStringAttr(dimension));
  }
  attributes.set("onnx.dimensions", b.getArrayAttr(names));
  inputs.push_back(describePort(b, name, element, attributes));
  b.checkShape(shape);
  return b.fromView({argument, {}, shape, getDenseStrides(shape)}, element);
}

void EntryBuilder::addOutput(StringRef name, Tensor tensor,
                             NamedAttrList attributes) {
  results.push_back(tensor.value);
  outputs.push_back(describePort(b, name, tensor.element, attributes));
}

void EntryBuilder::finish() {
  require(!results.empty(), "the model has no outputs");
  auto terminator = func::ReturnOp::create(b, results);
  b.sizes.settleChoices();
  entry.setType(b.getFunctionType(entry.front().getArgumentTypes(),
                                  terminator.getOperandTypes()));
  entry.setAllArgAttrs(inputs);
  entry.setAllResultAttrs(outputs);
  // The tensors that only held shapes are dead by now.
  entry.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isOpTriviallyDead(op))
      op->erase();
  });
}

OwningOpRef<ModuleOp> lowering::buildModel(
    StringRef path, ArrayRef<std::string> options, MLIRContext &context,
    function_ref<void(TensorBuilder &, EntryBuilder &)> build) {
  context
      .loadDialect<arith::ArithDialect, cf::ControlFlowDialect,
                   func::FuncDialect, IngotDialect, linalg::LinalgDialect,
                   math::MathDialect, scf::SCFDialect, tensor::TensorDialect>();
  Location loc = FileLineColLoc::get(&context, path, 0, 0);
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  try {
    TensorBuilder b(loc);
    EntryBuilder entry(b, *module, options);
    build(b, entry);
    entry.finish();
  } catch (const Refusal &refusal) {
    emitError(loc, refusal.what());
    return nullptr;
  } catch (const Reported &) {
    return nullptr;
  }
  return succeeded(verify(*module)) ? std::move(module) : nullptr;
}
