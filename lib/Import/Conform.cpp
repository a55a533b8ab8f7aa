//===- Conform.cpp - Meeting TOSA's verifiers -----------------------------===//

#include "Conform.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;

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

static Attribute makeDense(SparseElementsAttr sparse) {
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
      conformed = makeDense(sparse);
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

LogicalResult ingot::conformToVerifiers(ModuleOp module) {
  WalkResult walk = module.walk([](Operation *op) -> WalkResult {
    if (op->hasTrait<OpTrait::ConstantLike>())
      return conformConstant(op);
    if (isa<tosa::AvgPool2dOp, tosa::Conv2DOp, tosa::Conv3DOp,
            tosa::DepthwiseConv2DOp, tosa::MaxPool2dOp>(op))
      hideImageSizes(op);
    return success();
  });
  return failure(walk.wasInterrupted());
}
