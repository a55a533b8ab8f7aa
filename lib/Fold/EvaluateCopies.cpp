//===- EvaluateCopies.cpp - Padding and joining at compile time -----------===//

#include "Evaluate.h"
#include "ingot/Dialect/Weights.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

/// Copies `part` into `bytes`, a tensor of `type`, with its corner at `corner`.
static LogicalResult insertPart(Value part, const KnownTensors &known,
                                ArrayRef<int64_t> corner, RankedTensorType type,
                                Bytes &bytes) {
  View view = View::of(part);
  std::optional<StaticLayout> from = StaticLayout::of(view);
  const char *data = findSourceData(known, view);
  if (!data)
    return failure();
  StaticLayout to = StaticLayout::of(type.getShape());
  for (auto [axis, size] : llvm::enumerate(view.sizes)) {
    if (!size.isStatic() || corner[axis] < 0 ||
        corner[axis] + size.getFactor() > to.sizes[axis])
      return failure();
    to.sizes[axis] = size.getFactor();
    to.offset += corner[axis] * to.strides[axis];
  }
  copyElements(getElementBytes(type.getElementType()), data, *from,
               bytes.data(), to);
  return success();
}

std::optional<Bytes> ingot::evaluate(tensor::PadOp op,
                                     const KnownTensors &known) {
  Value padding = op.getConstantPaddingValue();
  auto low = getConstantIntValues(op.getMixedLowPad());
  TypedAttr constant;
  if (!low || !padding || !matchPattern(padding, m_Constant(&constant)))
    return std::nullopt;

  RankedTensorType type = op.getResultType();
  int64_t elementBytes = getElementBytes(type.getElementType());
  Lane lane = toLane(constant);
  std::array<char, sizeof(Lane)> element{};
  storeLanes(type.getElementType(), lane, element.data());
  Bytes bytes;
  bytes.reserve(type.getNumElements() * elementBytes);
  for (int64_t left = type.getNumElements(); left > 0; --left)
    bytes.append(element.begin(), element.begin() + elementBytes);
  if (failed(insertPart(op.getSource(), known, *low, type, bytes)))
    return std::nullopt;
  return bytes;
}

std::optional<Bytes> ingot::evaluate(tensor::ConcatOp op,
                                     const KnownTensors &known) {
  RankedTensorType type = op.getResultType();
  Bytes bytes(type.getNumElements() * getElementBytes(type.getElementType()));
  SmallVector<int64_t> corner(type.getRank(), 0);
  auto axis = static_cast<int64_t>(op.getDim());
  for (Value part : op.getInputs()) {
    if (failed(insertPart(part, known, corner, type, bytes)))
      return std::nullopt;
    corner[axis] += Extent::of(part, axis).getFactor();
  }
  return bytes;
}
