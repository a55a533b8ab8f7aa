//===- HostBuffers.cpp - Where the host's tensors live --------------------===//

#include "HostBuffers.h"

#include "SizeChecks.h"
#include "ingot/Dialect/Weights.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace mlir::ingot;

/// As many elements as a 47-bit address space has bytes. Below it, sizes in
/// bytes and sums of them stay far from overflow.
static constexpr int64_t kMaxTensorElements = int64_t{1} << 47;

/// Reports a tensor whose constant factors alone make it too large.
static LogicalResult checkConstantFactors(Value tensor,
                                          ArrayRef<Extent> shape) {
  double elements = 1;
  for (const Extent &size : shape)
    elements *= std::max(1.0, std::abs(static_cast<double>(size.getFactor())));
  if (elements > static_cast<double>(kMaxTensorElements))
    return emitError(tensor.getLoc(), "a ")
           << tensor.getType() << " is too large for any address space";
  return success();
}

/// Returns the type of an argument for `tensor`.
static FailureOr<MemRefType> getFlatType(Value tensor) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (!type)
    return emitError(tensor.getLoc(), "expected a ranked tensor, found ")
           << tensor.getType();
  if (!type.hasStaticShape())
    return MemRefType::get(ShapedType::kDynamic, type.getElementType());
  if (failed(checkConstantFactors(tensor, getShape(tensor))))
    return failure();
  return MemRefType::get(type.getNumElements(), type.getElementType());
}

/// Returns whether only `op`, and ops before it, read `tensor`.
static bool isReadUpTo(Value tensor, Operation *op) {
  return llvm::all_of(tensor.getUsers(), [&](Operation *user) {
    if (isa<ViewOp>(user))
      return isReadUpTo(user->getResult(0), op);
    return isa<tensor::DimOp>(user) ||
           !op->isBeforeInBlock(op->getBlock()->findAncestorOpInBlock(*user));
  });
}

bool ingot::isLastUpdate(DispatchOp op, Value output) {
  auto earlier = output.getDefiningOp<DispatchOp>();
  return earlier && earlier->getBlock() == op->getBlock() &&
         llvm::count(op.getOutputs(), output) == 1 && isReadUpTo(output, op);
}

Value ingot::getFirstInBuffer(Value tensor) {
  while (auto view = tensor.getDefiningOp<ViewOp>())
    tensor = view.getSource();
  while (auto op = tensor.getDefiningOp<DispatchOp>()) {
    Value output = op.getOutputs()[cast<OpResult>(tensor).getResultNumber()];
    if (!isLastUpdate(op, output))
      break;
    tensor = output;
  }
  return tensor;
}

LogicalResult HostBuffers::addInput(ArgumentAppender &arguments, Value tensor,
                                    PortAttr port) {
  FailureOr<MemRefType> type = getFlatType(tensor);
  if (failed(type))
    return failure();
  ArrayRef<int64_t> sizes = port.getType().getShape();
  if (cast<ShapedType>(tensor.getType()).getShape() != sizes)
    return emitError(tensor.getLoc(), "expected an input in the shape of ")
           << port.getType() << ", found " << tensor.getType();
  Shape shape;
  size_t dynamic = 0;
  for (int64_t size : sizes) {
    if (ShapedType::isStatic(size))
      shape.push_back(size);
    else
      shape.push_back(
          Extent::of(Value(host.getArgument(port.getDimensions()[dynamic++]))));
  }
  buffers[tensor] = arguments.append(Role::Input, *type);
  return defineShape(prologue, tensor, shape);
}

FailureOr<Value> HostBuffers::addOutput(ArgumentAppender &arguments,
                                        Value tensor) {
  FailureOr<MemRefType> type = getFlatType(tensor);
  if (failed(type))
    return failure();
  Value output = arguments.append(Role::Output, *type);
  buffers.try_emplace(getFirstInBuffer(tensor), output);
  return output;
}

Extent HostBuffers::addLateSize(Value size) {
  Extent extent = Extent::of(size);
  for (Extent::Atom atom : extent.getAtoms())
    lateFactors.try_emplace(atom.value);
  return extent;
}

bool HostBuffers::isLate(const Extent &size) const {
  return llvm::any_of(size.getAtoms(), [&](Extent::Atom atom) {
    return lateFactors.contains(atom.value);
  });
}

Value HostBuffers::buildSize(OpBuilder &b, Location loc, const Extent &size) {
  return size.buildValue(isLate(size) ? b : prologue, loc);
}

void HostBuffers::checkLateSize(OpBuilder &b, Location loc,
                                const Extent &size) {
  const auto *factor = llvm::find_if(size.getAtoms(), [&](Extent::Atom atom) {
    return lateFactors.contains(atom.value);
  });
  auto &checked = lateFactors[factor->value];
  std::pair here(size, b.getInsertionBlock());
  if (llvm::is_contained(checked, here))
    return;
  checked.push_back(here);
  Value value = size.buildValue(b, loc);
  buildAtLeast(b, value, 0);
  buildAtMost(b, value, kMaxTensorElements);
}

LogicalResult HostBuffers::defineShape(OpBuilder &b, Value tensor,
                                       const Shape &shape) {
  if (failed(checkConstantFactors(tensor, shape)))
    return failure();
  Location loc = tensor.getLoc();
  for (const Extent &size : shape) {
    if (isLate(size))
      checkLateSize(b, loc, size);
    else if (!size.isStatic())
      checks.requireAtLeast(size.buildValue(prologue, loc), 0);
    else if (size.getFactor() < 0)
      return emitError(loc, "expected a size, found ") << size.getFactor();
  }
  if (Extent elements = product(shape); isLate(elements))
    checkLateSize(b, loc, elements);
  else if (!elements.isStatic())
    checks.requireAtMost(elements.buildValue(prologue, loc),
                         kMaxTensorElements);
  shapes[tensor] = shape;
  return success();
}

void HostBuffers::copyShape(Value tensor, Value source) {
  shapes.try_emplace(tensor, getShape(source));
}

void HostBuffers::alias(Value tensor, Value source) {
  owners.try_emplace(tensor, getOwner(source));
}

Value HostBuffers::get(OpBuilder &b, Value tensor) {
  Value owner = getOwner(tensor);
  if (auto weight = owner.getDefiningOp<WeightOp>())
    return buildWeight(weight);
  if (Value buffer = buffers.lookup(owner))
    return buffer;
  // Nothing wrote the tensor, so any memory will do.
  return allocate(b, owner);
}

Value HostBuffers::define(OpBuilder &b, Value tensor) {
  Value owner = getOwner(tensor);
  // A buffer from elsewhere has room for a late size only once a reshape has
  // checked that.
  if (isLate(product(getShape(tensor))))
    return buffers[owner] = allocate(b, tensor);
  OpBuilder place = b;
  Value holder = owner;
  if (auto [result, control] = forwarded.lookup(owner); result) {
    place.setInsertionPoint(control);
    holder = result;
  }
  Value buffer = buffers.lookup(holder);
  if (!buffer)
    buffer = buffers[holder] = allocate(place, tensor);
  return buffers[owner] = buffer;
}

Value HostBuffers::buildUnsized(OpBuilder &b, Value buffer) {
  return b.createOrFold<memref::CastOp>(
      buffer.getLoc(),
      MemRefType::get(ShapedType::kDynamic, getElementTypeOrSelf(buffer)),
      buffer);
}

Value HostBuffers::allocate(OpBuilder &b, Value tensor) {
  Location loc = tensor.getLoc();
  Extent count = product(getShape(tensor));
  OpFoldResult elements = count.build(isLate(count) ? b : prologue, loc);
  return memref::AllocOp::create(b, loc, ArrayRef(elements),
                                 getElementTypeOrSelf(tensor));
}

Value HostBuffers::buildWeight(WeightOp op) {
  WeightAttr weight = op.getValue();
  Value &buffer = weightBuffers[weight];
  if (buffer)
    return buffer;

  Type element = weight.getType().getElementType();
  int64_t bytes = getPackedBytes(weight);
  Value all =
      getOrAppendArgument(host, Role::Weights, getBytesType(op.getContext()));
  Value offset =
      arith::ConstantIndexOp::create(prologue, op.getLoc(), weightBytes);
  buffer = memref::ViewOp::create(
      prologue, op.getLoc(),
      MemRefType::get(bytes / getElementBytes(element), element), all, offset,
      ValueRange());
  weights.push_back(weight);
  weightBytes += static_cast<int64_t>(llvm::alignTo<kBufferAlignment>(bytes));
  return buffer;
}
