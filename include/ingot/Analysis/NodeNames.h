//===- NodeNames.h - The model's own names for ops --------------*- C++ -*-===//

#ifndef INGOT_ANALYSIS_NODENAMES_H
#define INGOT_ANALYSIS_NODENAMES_H

#include "mlir/IR/Location.h"

#include <string>

namespace mlir::ingot {

/// Returns the model's name for the node at `loc`, or else its line, or else an
/// empty string.
std::string getNodeName(Location loc);

/// Returns `text` as valid UTF-8, with a '?' for each character that could
/// drive a terminal or reorder what is around it.
std::string makePrintable(StringRef text);

} // namespace mlir::ingot

#endif // INGOT_ANALYSIS_NODENAMES_H
