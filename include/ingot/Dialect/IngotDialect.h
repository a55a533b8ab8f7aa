//===- IngotDialect.h - The dialect and its attributes ----------*- C++ -*-===//

#ifndef INGOT_DIALECT_INGOTDIALECT_H
#define INGOT_DIALECT_INGOTDIALECT_H

#include "ingot/Dialect/WeightFiles.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"

#include "ingot/Dialect/IngotEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "ingot/Dialect/IngotAttrs.h.inc"

#include "ingot/Dialect/IngotDialect.h.inc"

namespace mlir::ingot {

/// Returns the dialect, whose `get...AttrHelper` methods read and write its
/// discardable attributes.
inline IngotDialect &getIngotDialect(MLIRContext *context) {
  return *context->getOrLoadDialect<IngotDialect>();
}

} // namespace mlir::ingot

#endif // INGOT_DIALECT_INGOTDIALECT_H
