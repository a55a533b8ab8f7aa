//===- Assembly.h - Results made of copied pieces ---------------*- C++ -*-===//

#ifndef INGOT_NEST_ASSEMBLY_H
#define INGOT_NEST_ASSEMBLY_H

#include "ingot/Nest/Nest.h"

namespace mlir::ingot {

/// A pad, a concatenation or a chain of `tensor.insert_slice`, as copies into
/// parts of its result.
struct Assembly {
  /// Elementwise nests, each of which writes a strided part of the result.
  SmallVector<Nest, 0> pieces;
  /// Whether later pieces may overwrite earlier ones.
  bool isOrdered = false;

  /// Returns the body of an `ingot.fused`, or of the kernel made of it, as
  /// pieces.
  static std::optional<Assembly> ofKernel(Block &body);
};

} // namespace mlir::ingot

#endif // INGOT_NEST_ASSEMBLY_H
