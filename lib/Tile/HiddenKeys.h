//===- HiddenKeys.h - Skip the keys that a mask hides -----------*- C++ -*-===//

#ifndef INGOT_LIB_TILE_HIDDENKEYS_H
#define INGOT_LIB_TILE_HIDDENKEYS_H

#include "KernelBuilder.h"

namespace mlir::ingot {

/// Returns `task`, a block of an attention's queries, without the keys at the
/// end that all of them give a weight of zero, as under a causal mask or one
/// for padding. Unless it keeps all the keys, it keeps a multiple of `step`.
Tile dropHiddenKeys(KernelBuilder &b, const Nest &nest, const Tile &task,
                    int64_t lanes, int64_t step);

} // namespace mlir::ingot

#endif // INGOT_LIB_TILE_HIDDENKEYS_H
