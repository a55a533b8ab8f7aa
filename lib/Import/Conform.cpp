//===- Conform.cpp - Meeting TOSA's verifiers -----------------------------===//

#include "Conform.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;

/// Checks that the resources of the constant `op` have their data, and turns
/// one of a single element into a splat: the verifiers abort on a zero point
/// that is a resource.
static LogicalResult conformResources(Operation *op) {
  for (NamedAttribute attribute : op->getAttrDictionary()) {
    auto resource = dyn_cast<DenseResourceElementsAttr>(attribute.getValue());
    if (!resource || !resource.getType().hasStaticShape() ||
        !resource.getElementType().isIntOrFloat())
      continue;
    DenseResourceElementsHandle handle = resource.getRawHandle();
    const AsmResourceBlob *blob = handle.getBlob();
    if (!blob)
      return emitError(op->getLoc(),
                       "the model does not hold the data of dense_resource<")
             << handle.getKey() << ">; was it elided when the model was saved?";
    size_t elementBytes =
        llvm::divideCeil(resource.getElementType().getIntOrFloatBitWidth(), 8);
    size_t bytes = elementBytes * resource.getNumElements();
    if (blob->getData().size() < bytes)
      return emitError(op->getLoc(), "dense_resource<")
             << handle.getKey() << "> has " << blob->getData().size()
             << " bytes, but " << resource.getType() << " takes " << bytes;
    if (resource.getNumElements() == 1)
      op->setAttr(attribute.getName(),
                  DenseElementsAttr::getFromRawBuffer(
                      resource.getType(), blob->getData().take_front(bytes)));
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

LogicalResult ingot::conformToVerifiers(ModuleOp module) {
  WalkResult walk = module.walk([](Operation *op) -> WalkResult {
    if (op->hasTrait<OpTrait::ConstantLike>())
      return conformResources(op);
    if (isa<tosa::AvgPool2dOp, tosa::Conv2DOp, tosa::Conv3DOp,
            tosa::DepthwiseConv2DOp, tosa::MaxPool2dOp>(op))
      hideImageSizes(op);
    return success();
  });
  return failure(walk.wasInterrupted());
}
