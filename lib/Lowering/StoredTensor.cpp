//===- StoredTensor.cpp - Constants that stay in their file ---------------===//

#include "ingot/Lowering/StoredTensor.h"

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/Weights.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/AsmState.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::lowering;

/// A constant of up to this many bytes is copied into an attribute, where
/// folders see it and where equal ones are shared.
static constexpr size_t kMaxCopiedBytes = 1024;

Tensor lowering::buildStoredTensor(TensorBuilder &b, ArrayRef<int64_t> shape,
                                   Type element, StringRef bytes,
                                   const MappedFile &file, const Twine &key) {
  Shape sizes(shape.begin(), shape.end());
  b.checkShape(sizes);
  auto type = RankedTensorType::get(shape, getSignless(element));
  int64_t needed = type.getNumElements() * getElementBytes(element);
  require(std::ssize(bytes) == needed, "its shape needs " + Twine(needed) +
                                           " bytes, but it has " +
                                           Twine(bytes.size()));
  if (needed == 0)
    return b.fill(sizes, element, 0);
  if (element.isInteger(1)) {
    SmallVector<bool> flags(bytes.begin(), bytes.end());
    return {arith::ConstantOp::create(b, DenseElementsAttr::get(type, flags)),
            element};
  }
  ArrayRef<char> data(bytes.data(), bytes.size());
  // Equal zero points become a scalar, however many channels there are.
  if (shape.size() == 1 && element.isInteger(8) && llvm::all_equal(data))
    data = data.take_front(1);
  if (data.size() <= kMaxCopiedBytes)
    return {arith::ConstantOp::create(
                b, DenseElementsAttr::getFromRawBuffer(type, data)),
            element};
  // A file need align nothing, and whatever reads a weight copies its bytes.
  AsmResourceBlob blob = UnmanagedAsmResourceBlob::allocateWithAlign(
      data, /*align=*/1, [file](void *, size_t, size_t) {});
  auto elements =
      DenseResourceElementsAttr::get(type, key.str(), std::move(blob));
  return {WeightOp::create(b, makeWeight(elements)), element};
}
