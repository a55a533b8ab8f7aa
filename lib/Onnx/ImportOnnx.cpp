//===- ImportOnnx.cpp - From an ONNX model to a function ------------------===//

#include "ingot/Onnx/ImportOnnx.h"

#include "OpTable.h"
#include "Scope.h"
#include "ingot/Lowering/EntryBuilder.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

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
  // Old models list their weights as inputs too.
  llvm::StringSet<> stored;
  for (const proto::Tensor &initializer : graph.initializers)
    stored.insert(initializer.name);
  SmallVector<std::pair<StringRef, Tensor>> inputs;
  for (const proto::ValueInfo &input : graph.inputs)
    if (!stored.contains(input.name))
      inputs.emplace_back(input.name, addInput(b, entry, input));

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
                  SmallVectorImpl<std::string> *externalData) {
  MappedFile shared = std::move(file);
  return buildModel(
      path, dimensions, context, [&](TensorBuilder &b, EntryBuilder &entry) {
        proto::Model model = proto::parseModel(shared->getBuffer());
        checkOps(model);
        Import import{model, Constants(shared, path)};
        buildGraph(b, entry, import);
        if (externalData)
          for (StringRef location : import.constants.getExternalLocations())
            externalData->push_back(location.str());
      });
}
