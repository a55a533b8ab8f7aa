//===- StoredSizes.h - What null `dims` stand for ---------------*- C++ -*-===//

#ifndef INGOT_DIALECT_STOREDSIZES_H
#define INGOT_DIALECT_STOREDSIZES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::ingot {

/// On the module: for each dimension of its interface, the size that the
/// model's file stores. A call that gives no sizes gets these.
constexpr StringLiteral kStoredSizes = "ingot.stored_sizes";

/// Returns none unless the module has one for each of its `count` dimensions.
inline ArrayRef<int64_t> getStoredSizes(ModuleOp module, size_t count) {
  auto sizes = module->getAttrOfType<DenseI64ArrayAttr>(kStoredSizes);
  return sizes && sizes.asArrayRef().size() == count ? sizes.asArrayRef()
                                                     : ArrayRef<int64_t>();
}

} // namespace mlir::ingot

#endif // INGOT_DIALECT_STOREDSIZES_H
