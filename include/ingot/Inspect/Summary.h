//===- Summary.h - What is known of a model or a library --------*- C++ -*-===//

#ifndef INGOT_INSPECT_SUMMARY_H
#define INGOT_INSPECT_SUMMARY_H

#include "ingot/Inspect/Plan.h"
#include "ingot/Lowering/Survey.h"
#include "llvm/Support/JSON.h"

namespace mlir::ingot::inspect {

struct Port : Survey::Port {
  /// Returns, for example, "float32[batch, 384]".
  std::string describeTensor() const;

  /// Returns what else a caller must know, or an empty string.
  std::string describeUse() const;

  /// Empty unless the tensor is quantised.
  std::vector<double> scales;
  std::vector<int64_t> zeroPoints;
  int64_t quantizedAxis = -1;
  /// Whether this is an output whose shape depends on data.
  bool isAllocated = false;
};

struct Dimension {
  /// Returns, for example, "1 to 512".
  std::string describeRange() const;

  std::string name;
  int64_t low = 0;
  std::optional<int64_t> high;
  /// The size where a call gives none.
  std::optional<int64_t> stored;
};

struct Summary {
  /// Takes the ports from `module` if it has got as far as an interface, and
  /// all else from `survey`. The module may be null.
  static Summary ofModel(const Survey &survey, ModuleOp module);

  /// Reads the compiled model in the shared library or the object at `path`,
  /// and runs none of it. Throws if there is not exactly one.
  static Summary ofLibrary(const std::string &path);

  /// Returns a label and a text for each of `figures` that people read.
  std::vector<std::pair<std::string, std::string>> listFigures() const;

  /// Returns the ops, the unsupported ones first and then the most used.
  std::vector<std::pair<std::string, Survey::Uses>> sortOps() const;

  void writeText(raw_ostream &os) const;
  /// docs/inspect.md lists the keys.
  void writeJson(raw_ostream &os) const;
  /// Writes one HTML page that refers to nothing else.
  void writePage(raw_ostream &os) const;

  std::string path;
  std::string format;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Dimension> dimensions;
  std::map<std::string, Survey::Uses> ops;
  llvm::StringMap<std::string> opOfNode;
  /// Why a model does not compile.
  std::vector<std::string> errors;
  /// The keys of the report that are known, and a few more.
  llvm::json::Object figures;
  /// Of a library, only the kernels are known.
  std::optional<Plan> plan;
};

/// Returns, for example, "1.5 MiB".
std::string formatBytes(int64_t bytes);

} // namespace mlir::ingot::inspect

#endif // INGOT_INSPECT_SUMMARY_H
