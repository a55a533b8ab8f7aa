//===- ImportTfLite.cpp - From a TFLite model to a function ---------------===//

#include "ingot/TfLite/ImportTfLite.h"

#include "Graph.h"
#include "Quantization.h"
#include "ingot/Lowering/EntryBuilder.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

/// Returns the name that a signature's `ports` give a tensor, or else its own.
/// One tensor may be several ports, of which `earlier` have been named.
static StringRef namePort(const Graph &graph, const Tables<schema::Port> *ports,
                          int64_t index, int64_t earlier = 0) {
  for (const schema::Port *port : getTables(ports))
    if (port->tensor() == index && port->name() && earlier-- == 0)
      return getText(port->name());
  return getText(graph.getTensor(index).name());
}

static std::vector<Survey::Port>
surveyTfLitePorts(const Graph &graph, const Tables<schema::Port> *ports,
                  ArrayRef<int64_t> indices) {
  std::vector<Survey::Port> surveyed;
  for (int64_t index : indices) {
    const schema::Tensor &tensor = graph.getTensor(index);
    Axes sizes = getNumbers(tensor.shape_signature());
    if (sizes.empty())
      sizes = getNumbers(tensor.shape());
    std::vector<Survey::Axis> axes;
    for (int64_t size : sizes)
      axes.push_back({size});
    surveyed.push_back({namePort(graph, ports, index).str(),
                        StringRef(EnumNameTensorType(tensor.type())).lower(),
                        std::move(axes)});
  }
  return surveyed;
}

/// Returns what the header is to say about the elements of a port.
static NamedAttrList describeElements(Builder &b,
                                      const schema::Tensor &tensor) {
  require(
      !isComplex(tensor) && tensor.type() != schema::TensorType::INT4 &&
          tensor.type() != schema::TensorType::INT2,
      "the tensor '" + getText(tensor.name()) +
          "' cannot be an input or an output, since it is complex or packed");
  Quantization q = Quantization::of(b, tensor);
  if (!q || q.element.isInteger(64) || llvm::is_contained(q.scales, 0.0F))
    return {};
  bool isSigned = !q.element.isUnsignedInteger();
  unsigned flags = isSigned ? quant::QuantizationFlags::Signed : 0;
  unsigned bits = q.element.getIntOrFloatBitWidth();
  int64_t low =
      quant::QuantizedType::getDefaultMinimumForInteger(isSigned, bits);
  int64_t high =
      quant::QuantizedType::getDefaultMaximumForInteger(isSigned, bits);
  Type storage = getSignless(q.element);
  Type type;
  if (q.scales.size() == 1) {
    type = quant::UniformQuantizedType::get(flags, storage, b.getF32Type(),
                                            q.getScale(), q.getZeroPoint(), low,
                                            high);
  } else {
    Axes zeroPoints(q.zeroPoints.begin(), q.zeroPoints.end());
    zeroPoints.resize(q.scales.size(), q.zeroPoints.front());
    type = quant::UniformQuantizedPerAxisType::get(
        flags, storage, b.getF32Type(), llvm::to_vector_of<double>(q.scales),
        zeroPoints, static_cast<int32_t>(q.axis), low, high);
  }
  NamedAttrList attributes;
  attributes.set("tfl.quantized", TypeAttr::get(type));
  return attributes;
}

static Tensor addInput(TensorBuilder &b, EntryBuilder &entry, StringRef name,
                       const schema::Tensor &tensor) try {
  Axes stored = getNumbers(tensor.shape());
  b.checkShape(Shape(stored.begin(), stored.end()));
  Axes signature = getNumbers(tensor.shape_signature());
  require(signature.empty() || signature.size() == stored.size(),
          "its shape and its signature differ in rank");
  SmallVector<InputAxis> axes;
  for (auto [axis, size] : llvm::enumerate(stored))
    axes.push_back({!signature.empty() && signature[axis] == -1 ? -1 : size});
  NamedAttrList attributes = describeElements(b, tensor);
  attributes.set("tfl.stored_shape", b.getDenseI64ArrayAttr(stored));
  return entry.addInput(name, getElementType(b, tensor), axes, attributes);
} catch (const Refusal &refusal) {
  refuse("the input '" + name + "': " + refusal.what());
}

static void buildSignature(TensorBuilder &b, EntryBuilder &entry,
                           ModelFile &file, Survey &survey) {
  const schema::Signature *signature = file.getSignature();
  int64_t main = signature ? signature->subgraph() : 0;
  Import import{file, b.getInsertionBlock(),
                DenseMap<const schema::Tensor *, Tensor>()};
  Graph graph(import, main);
  const schema::Subgraph &subgraph = file.getSubgraph(main);
  survey.format = "TFLite";
  survey.inputs =
      surveyTfLitePorts(graph, signature ? signature->inputs() : nullptr,
                        getNumbers(subgraph.inputs()));
  survey.outputs =
      surveyTfLitePorts(graph, signature ? signature->outputs() : nullptr,
                        getNumbers(subgraph.outputs()));
  checkOps(file, main, survey);

  // An input is known by its name, so the entry function keeps them apart.
  Tensors inputs;
  llvm::StringSet<> taken;
  for (int64_t index : getNumbers(subgraph.inputs())) {
    std::string name =
        namePort(graph, signature ? signature->inputs() : nullptr, index).str();
    if (name.empty())
      name = "input" + std::to_string(inputs.size());
    while (!taken.insert(name).second)
      name += "_" + std::to_string(inputs.size());
    inputs.push_back(addInput(b, entry, name, graph.getTensor(index)));
  }
  Tensors outputs = graph.lower(b, inputs);
  DenseMap<int64_t, int64_t> named;
  for (auto [index, output] :
       llvm::zip_equal(getNumbers(subgraph.outputs()), outputs))
    entry.addOutput(namePort(graph, signature ? signature->outputs() : nullptr,
                             index, named[index]++),
                    output, describeElements(b, graph.getTensor(index)));
}

OwningOpRef<ModuleOp>
ingot::importTfLite(std::unique_ptr<llvm::MemoryBuffer> file, StringRef path,
                    ArrayRef<std::string> dimensions, MLIRContext &context,
                    Survey &survey) {
  context.loadDialect<quant::QuantDialect, tosa::TosaDialect>();
  return buildModel(path, dimensions, context,
                    [&](TensorBuilder &b, EntryBuilder &entry) {
                      ModelFile model(std::move(file));
                      buildSignature(b, entry, model, survey);
                    });
}
