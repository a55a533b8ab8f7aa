//===- Npy.h - NumPy's file format ------------------------------*- C++ -*-===//

#ifndef INGOT_RUNTIME_NPY_H
#define INGOT_RUNTIME_NPY_H

#include "ingot/Runtime/Tensor.h"

#include <iosfwd>

namespace mlir::ingot::runtime {

/// Reads a `.npy` file of version 1 to 3, in either order and byte order.
Tensor readNpy(std::istream &in);

void writeNpy(const Tensor &tensor, std::ostream &out);

} // namespace mlir::ingot::runtime

#endif // INGOT_RUNTIME_NPY_H
