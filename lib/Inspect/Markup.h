//===- Markup.h - The parts of the page -------------------------*- C++ -*-===//

#ifndef INGOT_LIB_INSPECT_MARKUP_H
#define INGOT_LIB_INSPECT_MARKUP_H

#include "ingot/Inspect/Summary.h"

namespace mlir::ingot::inspect {

/// Returns `text` so that it stays text, in an element or a quoted attribute.
std::string escapeMarkup(StringRef text);

/// Returns the CSS class that gives a kind of kernel its colour.
std::string getKindClass(StringRef kind);

/// Writes the buffers as rectangles, with time across and offsets upwards.
void writeArenaPicture(raw_ostream &os, const Plan &plan);

} // namespace mlir::ingot::inspect

#endif // INGOT_LIB_INSPECT_MARKUP_H
