//===- Model.h - What the pipeline records about a model --------*- C++ -*-===//

#ifndef INGOT_LIB_OUTPUT_MODEL_H
#define INGOT_LIB_OUTPUT_MODEL_H

#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Output/Output.h"
#include "ingot/Runtime/Abi.h"
#include "ingot/Target/Target.h"

namespace mlir::ingot {

/// An input or output, in the terms of the C interface.
struct ModelPort {
  StringRef name;
  ingot_type type;
  SmallVector<int64_t> shape;
  /// For each axis of an input, the index of its dimension or -1.
  SmallVector<int32_t> dimensions;
  /// Empty unless the tensor is quantised.
  SmallVector<double> scales;
  SmallVector<int64_t> zeroPoints;
  int32_t quantizedAxis = -1;
  /// Whether this is an output whose shape depends on data.
  bool isAllocated = false;
};

/// The attributes of a module that has been through the whole pipeline. For a
/// fleet it is the least level, which answers for all.
struct Model {
  /// Reports an attribute that is missing or that C cannot express.
  static FailureOr<Model> read(ModuleOp module, StringRef name);

  /// Returns the name of the model's function or object `suffix`.
  std::string getSymbol(StringRef suffix) const {
    return (name + "_" + suffix).str();
  }

  /// Returns the name of this level's entry point `suffix`, which only the
  /// least level calls.
  std::string getLevelSymbol(StringRef suffix) const;

  /// No C identifier can clash with this.
  std::string getWeightsSymbol() const { return (name + ".weights").str(); }

  Location loc;
  StringRef name;
  ModuleOp module;
  Target target;
  /// The levels that run in place of this one where they can, the best first.
  std::vector<Model> betterLevels;
  bool isBetterLevel = false;
  /// The figures that the pipeline knows, over all levels, and the name of the
  /// target as it was asked for.
  Report report;
  SmallVector<ModelPort, 0> inputs;
  SmallVector<ModelPort, 0> outputs;
  SmallVector<DimensionAttr> dimensions;
  /// The size of each dimension where `dims` is null, or else none.
  ArrayRef<int64_t> storedSizes;
  SmallVector<WeightAttr> weights;
  int64_t arenaFixedBytes = 0;
  int64_t arenaWorkerBytes = 0;
  /// Whether those two are enough for all dimensions within their bounds,
  /// where one with no bound has its stored size.
  bool isArenaBounded = false;
  /// Whether the arena starts with room for the processor's stamp.
  bool hasStamp = false;
  bool needsAllocator = false;
  /// Whether the arena starts with the status word of a GPU's kernels.
  bool hasDeviceStatus = false;
  /// The names of a GPU's kernels, as launches number them.
  SmallVector<StringRef> launchedKernels;
  /// Their PTX or code object, once it is compiled.
  StringRef deviceCode;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_MODEL_H
