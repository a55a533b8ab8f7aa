//===- Graph.h - Lowering the ops of a subgraph -----------------*- C++ -*-===//

#ifndef INGOT_LIB_TFLITE_GRAPH_H
#define INGOT_LIB_TFLITE_GRAPH_H

#include "ModelFile.h"
#include "ingot/Lowering/Survey.h"

namespace mlir::ingot::from_tflite {

/// What the subgraphs of one model share.
struct Import {
  ModelFile &file;
  /// The body of the entry function, which holds every constant.
  Block *entry;
  DenseMap<const schema::Tensor *, Tensor> constants;
  int64_t loweredOps = 0;
};

/// One use of a subgraph, with the values that its tensors have so far.
class Graph {
public:
  Graph(Import &import, int64_t index, int depth = 0);

  /// Builds the ops on `inputs`, and returns the outputs.
  Tensors lower(TensorBuilder &b, ArrayRef<Tensor> inputs);

  /// The same for the subgraph `index`, which an op of this one calls.
  Tensors call(TensorBuilder &b, int64_t index, ArrayRef<Tensor> inputs) {
    return Graph(import, index, depth + 1).lower(b, inputs);
  }

  const ModelFile &getFile() const { return import.file; }
  const schema::Tensor &getTensor(int64_t index) const {
    return getTable(subgraph.tensors(), index, "tensor");
  }
  Tensor lookup(TensorBuilder &b, int64_t index);

private:
  void define(TensorBuilder &b, int64_t index, Tensor value);
  void lowerOp(TensorBuilder &b, const schema::Operator &op);

  Import &import;
  const schema::Subgraph &subgraph;
  DenseMap<int64_t, Tensor> values;
  int depth;
};

/// Adds the ops that the subgraph `index` reaches to `survey`. Then refuses the
/// model, with a list, unless each has a lowering.
void checkOps(const ModelFile &file, int64_t index, Survey &survey);

} // namespace mlir::ingot::from_tflite

#endif // INGOT_LIB_TFLITE_GRAPH_H
