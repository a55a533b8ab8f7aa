//===- Conform.cpp - Meeting TOSA's verifiers -----------------------------===//

#include "Conform.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;

/// A sparse constant takes 8 bytes for each element while it is made dense.
static constexpr int64_t kMaxSparseElements = int64_t{1} << 28;

/// Checks that `resource` has its data, and turns a single element into a
/// splat: the verifiers abort on a zero point that is a resource.
static FailureOr<Attribute> conformResource(DenseResourceElementsAttr resource,
                                            Location loc) {
  DenseResourceElementsHandle handle = resource.getRawHandle();
  const AsmResourceBlob *blob = handle.getBlob();
  if (!blob)
    return emitError(loc, "the model does not hold the data of dense_resource<")
           << handle.getKey() << ">; was it elided when the model was saved?";
  Type element = resource.getElementType();
  size_t elementBytes =
      llvm::divideCeil(element.isIndex() ? IndexType::kInternalStorageBitWidth
                                         : element.getIntOrFloatBitWidth(),
                       8);
  size_t bytes = elementBytes * resource.getNumElements();
  if (blob->getData().size() < bytes)
    return emitError(loc, "dense_resource<")
           << handle.getKey() << "> has " << blob->getData().size()
           << " bytes, but " << resource.getType() << " takes " << bytes;
  if (resource.getNumElements() != 1)
    return resource;
  return DenseElementsAttr::getFromRawBuffer(resource.getType(),
                                             blob->getData().take_front(bytes));
}

static FailureOr<Attribute> makeDense(SparseElementsAttr sparse, Location loc) {
  if (sparse.getNumElements() < 0 ||
      sparse.getNumElements() > kMaxSparseElements)
    return emitError(loc, "a sparse constant of type ")
           << sparse.getType() << " is too large to be made dense";
  std::vector<Attribute> elements(
      sparse.getNumElements(),
      Builder(sparse.getContext()).getZeroAttr(sparse.getElementType()));
  // Upstream's iterator searches all the indices for each element.
  auto coordinate = sparse.getIndices().value_begin<APInt>();
  for (Attribute value : sparse.getValues().getValues<Attribute>()) {
    int64_t position = 0;
    for (int64_t size : sparse.getType().getShape())
      position = position * size + (*coordinate++).getSExtValue();
    elements[position] = value;
  }
  return DenseElementsAttr::get(sparse.getType(), elements);
}

/// Leaves the constant `op` with elements that are dense and present.
static LogicalResult conformConstant(Operation *op) {
  for (NamedAttribute attribute : op->getAttrDictionary()) {
    auto elements = dyn_cast<ElementsAttr>(attribute.getValue());
    if (!elements || !elements.getShapedType().hasStaticShape() ||
        !elements.getElementType().isIntOrIndexOrFloat())
      continue;
    FailureOr<Attribute> conformed = attribute.getValue();
    if (auto sparse = dyn_cast<SparseElementsAttr>(elements))
      conformed = makeDense(sparse, op->getLoc());
    else if (auto resource = dyn_cast<DenseResourceElementsAttr>(elements))
      conformed = conformResource(resource, op->getLoc());
    if (failed(conformed))
      return failure();
    op->setAttr(attribute.getName(), *conformed);
  }
  return success();
}

/// TOSA wants a window's last position to end with the padded image, while the
/// frameworks drop what is left over. The verifiers cannot check that of a
/// dynamic size, and the lowering sees through the cast, and rounds down.
static void hideImageSizes(Operation *op) {
  auto strides = op->getAttrOfType<DenseI64ArrayAttr>("stride");
  if (!strides || op->getNumOperands() == 0 ||
      llvm::all_of(strides.asArrayRef(), [](int64_t s) { return s == 1; }))
    return;
  auto type = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
  if (!type || type.getRank() != strides.size() + 2)
    return;
  SmallVector<int64_t> sizes(type.getShape());
  std::fill(sizes.begin() + 1, sizes.end() - 1, ShapedType::kDynamic);
  op->getContext()->loadDialect<tensor::TensorDialect>();
  OpBuilder b(op);
  op->setOperand(0, tensor::CastOp::create(b, op->getLoc(), type.clone(sizes),
                                           op->getOperand(0)));
}

/// TOSA has no empty tensors, but frameworks do. The verifiers see each size of
/// 0 as dynamic, and the lowering sees through the casts.
static void hideEmptySizes(Operation *op) {
  auto hide = [&](Type type) -> Type {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!tensor || !llvm::is_contained(tensor.getShape(), 0))
      return type;
    op->getContext()->loadDialect<tensor::TensorDialect>();
    SmallVector<int64_t> sizes(tensor.getShape());
    std::ranges::replace(sizes, 0, ShapedType::kDynamic);
    return tensor.clone(sizes);
  };
  ImplicitLocOpBuilder b(op->getLoc(), op);
  for (OpOperand &operand : op->getOpOperands())
    if (Type type = hide(operand.get().getType());
        type != operand.get().getType())
      operand.set(tensor::CastOp::create(b, type, operand.get()));
  b.setInsertionPointAfter(op);
  for (Value result : op->getResults()) {
    Type declared = result.getType();
    result.setType(hide(declared));
    if (result.getType() != declared) {
      auto cast = tensor::CastOp::create(b, declared, result);
      result.replaceAllUsesExcept(cast, cast);
    }
  }
}

/// Where the channel axis is dynamic, the verifier wants the scales to be too.
static void hideScaleCounts(tosa::RescaleOp op) {
  auto perChannel = op->getAttrOfType<BoolAttr>("per_channel");
  if (op->getNumOperands() < 3 || !perChannel || !perChannel.getValue())
    return;
  auto input = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
  if (!input || input.getRank() == 0 ||
      !input.isDynamicDim(input.getRank() - 1))
    return;
  op->getContext()->loadDialect<tensor::TensorDialect>();
  OpBuilder b(op);
  for (OpOperand &scale : op->getOpOperands().slice(1, 2))
    if (auto type = dyn_cast<RankedTensorType>(scale.get().getType()))
      scale.set(tensor::CastOp::create(
          b, op.getLoc(), type.clone({ShapedType::kDynamic}), scale.get()));
}

/// Unless the input's rank is unknown, the verifier refuses amounts that are
/// not a constant, and gives no message.
static void hideRankOfPadded(tosa::PadOp op) {
  if (op->getNumOperands() < 2 ||
      op->getOperand(1).getDefiningOp<tosa::ConstShapeOp>())
    return;
  Value input = op->getOperand(0);
  if (auto type = dyn_cast<RankedTensorType>(input.getType())) {
    op->getContext()->loadDialect<tensor::TensorDialect>();
    OpBuilder b(op);
    op->setOperand(0,
                   tensor::CastOp::create(
                       b, op.getLoc(),
                       UnrankedTensorType::get(type.getElementType()), input));
  }
}

/// An empty `tosa.const` has no spelling that verifies.
static void replaceEmptyConstant(tosa::ConstOp op) {
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!type || !type.hasStaticShape() || type.getNumElements() != 0)
    return;
  op->getContext()->loadDialect<tensor::TensorDialect>();
  OpBuilder b(op);
  op->replaceAllUsesWith(
      tensor::EmptyOp::create(b, op.getLoc(), type, ValueRange()));
  op.erase();
}

/// Gives operands that broadcast one rank, by leading axes of size 1 as NumPy
/// does. TOSA leaves that to the converter, and not every converter does it.
static void equalizeRanks(Operation *op) {
  MutableArrayRef<OpOperand> operands = op->getOpOperands();
  if (isa<tosa::MulOp>(op))
    operands = operands.take_front(2);
  int64_t rank = 0;
  for (OpOperand &operand : operands)
    if (auto type = dyn_cast<RankedTensorType>(operand.get().getType()))
      rank = std::max(rank, type.getRank());

  for (OpOperand &operand : operands) {
    auto type = dyn_cast<RankedTensorType>(operand.get().getType());
    if (!type || type.getRank() == rank)
      continue;
    int64_t added = rank - type.getRank();
    SmallVector<int64_t> sizes(added, 1);
    llvm::append_range(sizes, type.getShape());
    SmallVector<ReassociationIndices> groups(type.getRank());
    for (int64_t axis : llvm::seq(groups.empty() ? 0 : rank))
      groups[std::max<int64_t>(axis - added, 0)].push_back(axis);
    op->getContext()->loadDialect<tensor::TensorDialect>();
    OpBuilder b(op);
    operand.set(tensor::ExpandShapeOp::create(
        b, op->getLoc(), type.clone(sizes), operand.get(), groups));
  }
}

LogicalResult ingot::conformToVerifiers(ModuleOp module) {
  WalkResult walk = module.walk([](Operation *op) -> WalkResult {
    if (op->hasTrait<OpTrait::ConstantLike>()) {
      if (failed(conformConstant(op)))
        return failure();
      if (auto constant = dyn_cast<tosa::ConstOp>(op);
          constant && op->getNumResults() == 1)
        replaceEmptyConstant(constant);
      return success();
    }
    if (!isa_and_present<tosa::TosaDialect>(op->getDialect()))
      return success();
    if (op->hasTrait<OpTrait::ResultsBroadcastableShape>() ||
        isa<tosa::MulOp>(op))
      equalizeRanks(op);
    if (auto pad = dyn_cast<tosa::PadOp>(op))
      hideRankOfPadded(pad);
    if (auto rescale = dyn_cast<tosa::RescaleOp>(op))
      hideScaleCounts(rescale);
    hideEmptySizes(op);
    if (isa<tosa::AvgPool2dOp, tosa::Conv2DOp, tosa::Conv3DOp,
            tosa::DepthwiseConv2DOp, tosa::MaxPool2dOp>(op))
      hideImageSizes(op);
    return success();
  });
  return failure(walk.wasInterrupted());
}
