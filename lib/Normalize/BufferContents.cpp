//===- BufferContents.cpp - What each memref holds, as a tensor -----------===//

#include "BufferContents.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ingot;

bool BufferContents::isView(Operation *op) {
  return isa_and_present<memref::SubViewOp, memref::CastOp,
                         memref::ExpandShapeOp, memref::CollapseShapeOp,
                         memref::AssumeAlignmentOp>(op) &&
         isa<MemRefType>(op->getOperand(0).getType()) &&
         isa<MemRefType>(op->getResult(0).getType());
}

Value BufferContents::getBuffer(Value memref) {
  while (isView(memref.getDefiningOp()))
    memref = memref.getDefiningOp()->getOperand(0);
  return memref;
}

Type BufferContents::getValueType(Type type) {
  if (auto buffer = dyn_cast<MemRefType>(type))
    return RankedTensorType::get(buffer.getShape(), buffer.getElementType());
  return type;
}

Value BufferContents::read(Value value) {
  if (!isa<MemRefType>(value.getType()))
    return value;
  Operation *view = value.getDefiningOp();
  if (!isView(view))
    return tensors.at(value);
  Value whole = read(view->getOperand(0));
  auto type = cast<RankedTensorType>(getValueType(value.getType()));
  if (auto part = dyn_cast<memref::SubViewOp>(view))
    return tensor::ExtractSliceOp::create(
        b, type, whole, part.getMixedOffsets(), part.getMixedSizes(),
        part.getMixedStrides());
  if (auto expand = dyn_cast<memref::ExpandShapeOp>(view))
    return tensor::ExpandShapeOp::create(
        b, type, whole, expand.getReassociationIndices(),
        getMixedValues(expand.getStaticOutputShape(), expand.getOutputShape(),
                       b));
  if (auto collapse = dyn_cast<memref::CollapseShapeOp>(view))
    return tensor::CollapseShapeOp::create(b, type, whole,
                                           collapse.getReassociationIndices());
  return b.createOrFold<tensor::CastOp>(type, whole);
}

Value BufferContents::reshapeLike(Value tensor, Value model) {
  SmallVector<Value> sizes = getValueOrCreateConstantIndexOp(
      b, b.getLoc(), tensor::getMixedSizes(b, b.getLoc(), model));
  Value shape = tensor::FromElementsOp::create(
      b, RankedTensorType::get(std::ssize(sizes), b.getIndexType()), sizes);
  return tensor::ReshapeOp::create(b, model.getType(), tensor, shape);
}

void BufferContents::write(Value memref, Value tensor) {
  if (Type type = getValueType(memref.getType()); type != tensor.getType())
    tensor = tensor::CastOp::create(b, type, tensor);
  Operation *view = memref.getDefiningOp();
  if (!isView(view)) {
    tensors[memref] = tensor;
    return;
  }
  Value whole = view->getOperand(0);
  if (auto part = dyn_cast<memref::SubViewOp>(view))
    tensor = tensor::InsertSliceOp::create(
        b, tensor, read(whole), part.getMixedOffsets(), part.getMixedSizes(),
        part.getMixedStrides());
  else if (isa<memref::ExpandShapeOp, memref::CollapseShapeOp>(view))
    tensor = reshapeLike(tensor, read(whole));
  write(whole, tensor);
}
