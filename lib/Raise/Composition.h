//===- Composition.h - Reading one view through another ---------*- C++ -*-===//

#ifndef INGOT_LIB_RAISE_COMPOSITION_H
#define INGOT_LIB_RAISE_COMPOSITION_H

#include "ingot/Analysis/View.h"

namespace mlir::ingot {

/// Returns what `outer` would read if its source held the elements of `inner`.
/// The axes are those of `outer`, split where necessary. Fails unless `outer`
/// only reshapes, transposes and broadcasts, be it at run time.
std::optional<View> compose(const View &outer, const View &inner);

} // namespace mlir::ingot

#endif // INGOT_LIB_RAISE_COMPOSITION_H
