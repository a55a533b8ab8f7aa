//===- Constants.h - The tensors that a model stores ------------*- C++ -*-===//

#ifndef INGOT_LIB_ONNX_CONSTANTS_H
#define INGOT_LIB_ONNX_CONSTANTS_H

#include "Builder.h"
#include "Proto.h"
#include "ingot/Lowering/StoredTensor.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::ingot::from_onnx {

/// Returns the element type for a `TensorProto.DataType`, or refuses it.
Type getElementType(Builder &b, int64_t dataType);

/// Builds constants. All but the smallest refer to the mapped file that holds
/// them, and keep it mapped.
class Constants {
public:
  using File = MappedFile;

  Constants(File model, StringRef path) : model(std::move(model)), path(path) {}

  Tensor build(TensorBuilder &b, const proto::Tensor &tensor);

  /// Returns the locations of the external data that has been read.
  auto getExternalLocations() const { return externalFiles.keys(); }

private:
  File openExternal(StringRef location);
  std::pair<File, StringRef> getBytes(const proto::Tensor &tensor,
                                      int64_t count, int64_t elementBytes);

  File model;
  StringRef path;
  llvm::StringMap<File> externalFiles;
  int64_t resources = 0;
};

} // namespace mlir::ingot::from_onnx

#endif // INGOT_LIB_ONNX_CONSTANTS_H
