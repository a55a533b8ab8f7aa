//===- WeightZeroPoints.h - Stored zero points leave the sum ----*- C++ -*-===//

#ifndef INGOT_LIB_FUSE_WEIGHTZEROPOINTS_H
#define INGOT_LIB_FUSE_WEIGHTZEROPOINTS_H

#include "ingot/Nest/ByteProduct.h"

namespace mlir::ingot {

/// Takes the stored zero point of the weights out of the anchor of `nest`,
/// which is then stale. Each result instead loses that zero point times the sum
/// of its inputs, which all the columns share.
void extractWeightZeroPoints(const Nest &nest, const ByteProduct &product);

/// Makes the users of `sums` read what `correct` builds from it instead.
void correctSums(OpBuilder &b, Value sums, function_ref<Value()> correct);

} // namespace mlir::ingot

#endif // INGOT_LIB_FUSE_WEIGHTZEROPOINTS_H
