//===- CarriedBuffers.cpp - Tensors that control flow carries -------------===//
//
// A tensor that has the same early shape on every path gets one buffer from
// outside, which the arena can hold, and each path copies it there. Any other
// passes its own buffer on, together with the sizes that vary.
//
//===----------------------------------------------------------------------===//

#include "HostBuffers.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::ingot;

SmallVector<int64_t> HostBuffers::getVaryingAxes(Value tensor) const {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  return llvm::filter_to_vector(
      llvm::seq(type ? type.getRank() : 0),
      [&](int64_t axis) { return late.varyingAxes.contains({tensor, axis}); });
}

SmallVector<Type> HostBuffers::getPassedTypes(ValueRange to) const {
  SmallVector<Type> types;
  for (Value target : to) {
    size_t sizes = getVaryingAxes(target).size();
    if (sizes > 0)
      types.push_back(
          MemRefType::get(ShapedType::kDynamic, getElementTypeOrSelf(target)));
    types.append(sizes, prologue.getIndexType());
  }
  return types;
}

void HostBuffers::forward(Value tensor, Value result, Operation *control) {
  tensor = getFirstInBuffer(tensor);
  if (tensor.getDefiningOp<DispatchOp>() && getVaryingAxes(result).empty() &&
      tensor.getParentBlock()->getParentOp() == result.getDefiningOp())
    forwarded.try_emplace(tensor, result, control);
}

SmallVector<Value> HostBuffers::carry(OpBuilder &b, OpBuilder &outside,
                                      ValueRange from, ValueRange to) {
  struct Flow {
    Value tensor;
    Value target;
    /// Null if the buffer is passed on.
    Value destination;
    /// What holds the elements, if the tensor's own buffer is overwritten.
    Value saved;
  };
  SmallVector<Flow> flows;
  DenseSet<Value> overwritten;
  for (auto [source, target] : llvm::zip_equal(from, to)) {
    if (!isa<TensorType>(source.getType()))
      continue;
    copyShape(target, source);
    for (auto [axis, given, kept] :
         llvm::enumerate(getShape(source), getShape(target)))
      if (given != kept || isLate(given))
        late.varyingAxes.insert({target, axis});
    if (!getVaryingAxes(target).empty()) {
      flows.push_back({source, target});
      continue;
    }
    Value destination = define(outside, target);
    if (destination != buffers.lookup(getOwner(source))) {
      flows.push_back({source, target, destination});
      overwritten.insert(destination);
    }
  }

  for (Flow &flow : flows) {
    Value buffer = buffers.lookup(getOwner(flow.tensor));
    if (!overwritten.contains(buffer))
      continue;
    flow.saved = allocate(b, flow.tensor);
    memref::CopyOp::create(b, flow.target.getLoc(), buffer, flow.saved);
  }
  SmallVector<Value> passed;
  for (auto [tensor, target, destination, saved] : flows) {
    Location loc = target.getLoc();
    Value buffer = saved ? saved : get(b, tensor);
    if (destination) {
      memref::CopyOp::create(b, loc, buffer, destination);
      continue;
    }
    passed.push_back(buildUnsized(b, buffer));
    for (int64_t axis : getVaryingAxes(target))
      passed.push_back(buildSize(b, loc, getShape(tensor)[axis]));
  }
  return passed;
}

void HostBuffers::receive(ValueRange tensors, ValueRange to,
                          ValueRange passed) {
  auto next = passed.begin();
  for (auto [tensor, target] : llvm::zip_equal(tensors, to)) {
    if (!isa<TensorType>(tensor.getType()))
      continue;
    Shape shape = getShape(target);
    SmallVector<int64_t> axes = getVaryingAxes(target);
    if (axes.empty()) {
      if (tensor != target)
        alias(tensor, target);
    } else {
      owners.erase(tensor);
      buffers[tensor] = *next++;
    }
    for (int64_t axis : axes)
      shape[axis] = addLateSize(*next++);
    shapes[tensor] = shape;
  }
}
