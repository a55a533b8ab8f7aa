//===- Proto.h - The messages of an ONNX file -------------------*- C++ -*-===//
//
// These hold the fields of onnx.proto that inference needs. Text and tensor
// data point into the file.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_ONNX_PROTO_H
#define INGOT_LIB_ONNX_PROTO_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace mlir::ingot::from_onnx::proto {

struct Graph;

/// The version of each operator set. The standard one has an empty domain.
using Opsets = std::map<StringRef, int64_t>;

struct Tensor {
  StringRef name;
  SmallVector<int64_t> dims;
  int64_t dataType = 0;
  /// The elements are in `chunks`, as little-endian bytes, or in `varints`, or
  /// in the file that `external` describes.
  SmallVector<StringRef, 1> chunks;
  std::vector<uint64_t> varints;
  std::map<StringRef, StringRef> external;
  bool isExternal = false;
};

/// A single value is held as a list of one.
struct Attribute {
  StringRef name;
  /// The attribute of the enclosing function that gives the value, if any.
  StringRef reference;
  SmallVector<int64_t> ints;
  SmallVector<double> floats;
  SmallVector<StringRef, 1> strings;
  std::shared_ptr<Tensor> tensor;
  std::shared_ptr<Graph> graph;
};

struct Node {
  StringRef name, opType, domain, overload;
  /// An empty name stands for an optional value that is absent.
  SmallVector<StringRef> inputs, outputs;
  std::vector<Attribute> attributes;
};

struct Dimension {
  std::optional<int64_t> size;
  StringRef name;
};

struct ValueInfo {
  StringRef name;
  /// Zero unless the value is a dense tensor.
  int64_t dataType = 0;
  std::optional<SmallVector<Dimension>> shape;
};

struct Graph {
  std::vector<Node> nodes;
  std::vector<Tensor> initializers;
  std::vector<ValueInfo> inputs, outputs;
};

struct Function {
  StringRef name, domain, overload;
  Graph body;
  std::vector<Attribute> defaults;
  Opsets opsets;
};

struct Model {
  Graph graph;
  Opsets opsets;
  std::vector<Function> functions;
};

/// Refuses bytes that are no model.
Model parseModel(StringRef bytes);

} // namespace mlir::ingot::from_onnx::proto

#endif // INGOT_LIB_ONNX_PROTO_H
