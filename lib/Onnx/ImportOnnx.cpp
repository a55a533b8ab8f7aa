//===- ImportOnnx.cpp - From an ONNX model to a function ------------------===//

#include "ingot/Onnx/ImportOnnx.h"

#include "OpTable.h"
#include "Scope.h"
#include "ingot/Lowering/EntryBuilder.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

static Survey::Port surveyOnnxPort(const proto::ValueInfo &info) {
  // In the order of `TensorProto.DataType`.
  static constexpr StringLiteral kTypes[] = {
      "unknown", "float32", "uint8",     "int8",       "uint16",  "int16",
      "int32",   "int64",   "string",    "bool",       "float16", "float64",
      "uint32",  "uint64",  "complex64", "complex128", "bfloat16"};
  Survey::Port port{info.name.str(),
                    info.dataType >= 0 && info.dataType < std::ssize(kTypes)
                        ? kTypes[info.dataType].str()
                        : "type " + std::to_string(info.dataType)};
  if (!info.shape)
    return port;
  port.shape.emplace();
  for (const proto::Dimension &dimension : *info.shape)
    port.shape->push_back({dimension.size.value_or(-1),
                           dimension.name == "?" ? "" : dimension.name.str()});
  return port;
}

/// Old models list their weights as inputs too.
static SmallVector<const proto::ValueInfo *>
getTrueInputs(const proto::Graph &graph) {
  llvm::StringSet<> stored;
  for (const proto::Tensor &initializer : graph.initializers)
    stored.insert(initializer.name);
  SmallVector<const proto::ValueInfo *> inputs;
  for (const proto::ValueInfo &input : graph.inputs)
    if (!stored.contains(input.name))
      inputs.push_back(&input);
  return inputs;
}

static void surveyOnnx(const proto::Model &model, Survey &survey) {
  survey.format = "ONNX opset " + std::to_string(getOpset(model.opsets, ""));
  for (const proto::ValueInfo *input : getTrueInputs(model.graph))
    survey.inputs.push_back(surveyOnnxPort(*input));
  for (const proto::ValueInfo &output : model.graph.outputs)
    survey.outputs.push_back(surveyOnnxPort(output));
  checkOps(model, survey);
}

static Tensor addInput(TensorBuilder &b, EntryBuilder &entry,
                       const proto::ValueInfo &input) try {
  require(input.dataType != 0, "only dense tensors are supported");
  require(input.shape.has_value(), "its rank is not given");
  SmallVector<InputAxis> axes;
  for (const proto::Dimension &dimension : *input.shape)
    axes.push_back({dimension.size.value_or(-1),
                    dimension.name == "?" ? "" : dimension.name.str()});
  return entry.addInput(input.name, getElementType(b, input.dataType), axes);
} catch (const Refusal &refusal) {
  refuse("the input '" + input.name + "': " + refusal.what());
}

static void buildGraph(TensorBuilder &b, EntryBuilder &entry, Import &import) {
  const proto::Graph &graph = import.model.graph;
  SmallVector<std::pair<StringRef, Tensor>> inputs;
  for (const proto::ValueInfo *input : getTrueInputs(graph))
    inputs.emplace_back(input->name, addInput(b, entry, *input));

  Tensors outputs = Scope(import).lower(b, graph, inputs);
  for (auto [info, tensor] : llvm::zip_equal(graph.outputs, outputs)) {
    require(info.dataType == 0 ||
                getElementType(b, info.dataType) == tensor.element,
            "the output '" + info.name +
                "' is declared with another type than it has");
    entry.addOutput(info.name, tensor);
  }
}

OwningOpRef<ModuleOp>
ingot::importOnnx(std::unique_ptr<llvm::MemoryBuffer> file, StringRef path,
                  ArrayRef<std::string> dimensions, MLIRContext &context,
                  Survey &survey) {
  MappedFile shared = std::move(file);
  return buildModel(
      path, dimensions, context, [&](TensorBuilder &b, EntryBuilder &entry) {
        proto::Model model = proto::parseModel(shared->getBuffer());
        surveyOnnx(model, survey);
        Import import{model, Constants(shared, path)};
        buildGraph(b, entry, import);
        for (StringRef location : import.constants.getExternalLocations())
          survey.externalData.push_back(location.str());
      });
}
