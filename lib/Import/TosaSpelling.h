//===- TosaSpelling.h - TOSA as other versions print it ---------*- C++ -*-===//

#ifndef INGOT_LIB_IMPORT_TOSASPELLING_H
#define INGOT_LIB_IMPORT_TOSASPELLING_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace mlir::ingot {

/// Returns whether `text` has a spelling that TOSA dropped in version 1.0.
bool isOldTosa(StringRef text);

/// Returns whether a TOSA op in `text` has an attribute outside its dictionary,
/// as in `axis(0)` or `mode<BILINEAR>`.
bool isNewerTosa(StringRef text);

/// Returns `text` with the attributes of TOSA ops in the spelling that this
/// MLIR needs, if any has another. MLIR would silently drop some of those.
std::optional<std::string> respellTosa(StringRef text);

} // namespace mlir::ingot

#endif // INGOT_LIB_IMPORT_TOSASPELLING_H
