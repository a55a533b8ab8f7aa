//===- StoredTensor.h - Constants that stay in their file -------*- C++ -*-===//

#ifndef INGOT_LOWERING_STOREDTENSOR_H
#define INGOT_LOWERING_STOREDTENSOR_H

#include "ingot/Lowering/TensorBuilder.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::ingot::lowering {

using MappedFile = std::shared_ptr<llvm::MemoryBuffer>;

/// Builds the constant whose elements are `bytes`, which lie in `file`. All but
/// the smallest become the resource `key`, which keeps the file mapped.
Tensor buildStoredTensor(TensorBuilder &b, ArrayRef<int64_t> shape,
                         Type element, StringRef bytes, const MappedFile &file,
                         const Twine &key);

} // namespace mlir::ingot::lowering

#endif // INGOT_LOWERING_STOREDTENSOR_H
