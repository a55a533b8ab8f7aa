//===- HostBufferizer.cpp - Rebuilding the host on buffers ----------------===//

#include "HostBufferizer.h"

#include "Failures.h"
#include "ingot/Analysis/View.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ingot;

Extent HostBufferizer::convertSize(OpFoldResult size) {
  if (auto value = dyn_cast<Value>(size))
    if (Value early = sizes.get(value))
      return Extent::of(early);
  // The early factors of a late size stay comparable.
  Extent old = Extent::of(size);
  Extent result = old.getFactor();
  for (auto [value, axis] : old.getAtoms()) {
    if (axis >= 0)
      result = result * buffers.getShape(value)[axis];
    else if (Value early = sizes.get(value))
      result = result * Extent::of(early);
    else
      result = result * buffers.addLateSize(scalars.lookup(value));
  }
  return result;
}

LogicalResult HostBufferizer::defineSizes(Value tensor,
                                          ArrayRef<OpFoldResult> mixed) {
  Shape shape;
  for (OpFoldResult size : mixed)
    shape.push_back(convertSize(size));
  return buffers.defineShape(b, tensor, shape);
}

LogicalResult HostBufferizer::convert(ViewOp op) {
  if (failed(defineSizes(op, op.getMixedSizes())))
    return failure();
  Location loc = op.getLoc();
  View view = View::of(op);
  Extent elements = product(buffers.getShape(op));
  Extent available = product(buffers.getShape(op.getSource()));
  if (!view.isDense() || !view.offset.isZero() ||
      (elements.isStatic() && available.isStatic() && elements != available))
    return op.emitOpError("expected only reshapes outside kernels");
  if (elements != available) {
    bool isLate = buffers.isLate(elements) || buffers.isLate(available);
    Value wanted = buffers.buildSize(b, loc, elements);
    Value present = buffers.buildSize(b, loc, available);
    Value equal = arith::CmpIOp::create(
        isLate ? b : prologue, loc, arith::CmpIPredicate::eq, wanted, present);
    StringRef message = "a reshape changes the number of elements";
    if (isLate)
      buildRequirement(b, loc, equal, INGOT_ERROR_SHAPE_MISMATCH, message);
    else
      checks.require(equal, INGOT_ERROR_SHAPE_MISMATCH, message);
  }
  buffers.alias(op, op.getSource());
  return success();
}

LogicalResult HostBufferizer::convert(tensor::DimOp op) {
  Shape shape = buffers.getShape(op.getSource());
  std::optional<int64_t> axis = op.getConstantIndex();
  if (!axis || *axis < 0 || *axis >= std::ssize(shape))
    return op.emitOpError("expected a constant axis below the rank");
  Value size = buffers.buildSize(b, op.getLoc(), shape[*axis]);
  if (!buffers.isLate(shape[*axis]))
    sizes.map(op->getResults(), size);
  scalars.map(op.getResult(), size);
  return success();
}

LogicalResult HostBufferizer::convert(tensor::ExtractOp op) {
  Location loc = op.getLoc();
  Offset position;
  for (auto [index, stride] : llvm::zip_equal(
           op.getIndices(), getDenseStrides(buffers.getShape(op.getTensor()))))
    position += Extent::of(scalars.lookup(index)) * stride;
  Value index = getValueOrCreateConstantIndexOp(b, loc, position.build(b, loc));
  Value element =
      memref::LoadOp::create(b, loc, buffers.get(b, op.getTensor()), index);
  scalars.map(op.getResult(), element);
  return success();
}

LogicalResult HostBufferizer::convert(cf::AssertOp op) {
  bool unconditional = isa<func::FuncOp>(op->getParentOp());
  if (Value condition = unconditional ? sizes.get(op.getArg()) : Value())
    checks.require(condition, getFailureStatus(op), op.getMsg());
  else
    b.clone(*op, scalars);
  return success();
}

/// Returns whether `op` is in the body of a loop that carries `tensor`.
static bool isCarriedInto(Operation *op, Value tensor) {
  auto loop = dyn_cast<scf::ForOp>(op->getParentOp());
  return loop && llvm::is_contained(loop.getRegionIterArgs(), tensor);
}

LogicalResult HostBufferizer::convert(DispatchOp op) {
  if (op.getNumResults() != op.getOutputs().size())
    return op.emitOpError("expected only tensors as destinations");
  SmallVector<Value> inputs = llvm::map_to_vector(op.getInputs(), [&](Value v) {
    return isTensorValue(v) ? buffers.get(b, v) : scalars.lookup(v);
  });
  SmallVector<Value> outputs;
  for (auto [result, output] :
       llvm::zip_equal(op.getResults(), op.getOutputs())) {
    buffers.copyShape(result, output);
    bool isCarried = isCarriedInto(op, output);
    if (!isCarried && !isLastUpdate(op, output)) {
      outputs.push_back(buffers.define(b, result));
      if (output.getDefiningOp<DispatchOp>())
        memref::CopyOp::create(b, op.getLoc(), buffers.get(b, output),
                               outputs.back());
      continue;
    }
    if (isCarried &&
        llvm::count_if(output.getUsers(),
                       std::not_fn(llvm::IsaPred<tensor::DimOp>)) > 1)
      return op.emitOpError("updates a carried tensor that has another reader");
    buffers.alias(result, output);
    outputs.push_back(buffers.get(b, output));
  }
  DispatchOp::create(b, op.getLoc(), TypeRange(), op.getKernel(),
                     scalars.lookupOrNull(Value(op.getTasks())), inputs,
                     outputs, op.getMinParallel());
  return success();
}

LogicalResult HostBufferizer::convertAny(Operation *op) {
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<ViewOp, tensor::DimOp, tensor::ExtractOp, cf::AssertOp, DispatchOp>(
          [&](auto known) { return convert(known); })
      .Case<scf::IfOp, scf::IndexSwitchOp, scf::ForOp, scf::WhileOp>(
          [&](Operation *) { return convertControlFlow(op); })
      .Case([&](tensor::EmptyOp empty) {
        return defineSizes(empty, empty.getMixedSizes());
      })
      .Case([&](WeightOp weight) {
        return buffers.defineShape(b, weight, getShape(weight));
      })
      .Default([&](Operation *) -> LogicalResult {
        if (op->getNumRegions() != 0 ||
            llvm::any_of(op->getOperands(), isTensorValue) ||
            llvm::any_of(op->getResults(), isTensorValue))
          return op->emitOpError("is not supported outside kernels");
        b.clone(*op, scalars);
        return success();
      });
}

LogicalResult HostBufferizer::convertBody(Block &block) {
  return success(llvm::all_of(block.without_terminator(), [&](Operation &op) {
    return succeeded(convertAny(&op));
  }));
}

void HostBufferizer::convertReturn(ValueRange results, ValueRange outputs) {
  SmallVector<Value> allocated;
  SmallVector<Value> earlySizes;
  for (auto [index, tensor, output] : llvm::enumerate(results, outputs)) {
    Location loc = tensor.getLoc();
    Shape shape = buffers.getShape(tensor);
    for (const Extent &size : shape) {
      bool isLate = buffers.isLate(size);
      if (isLate)
        late.outputs.insert(index);
      earlySizes.push_back(
          (isLate ? INGOT_DYNAMIC : size).buildValue(prologue, loc));
    }
    Value buffer = buffers.get(b, tensor);
    if (!output) {
      allocated.push_back(HostBuffers::buildUnsized(b, buffer));
      for (const Extent &size : shape)
        allocated.push_back(buffers.buildSize(b, loc, size));
    } else if (buffer != output) {
      memref::CopyOp::create(b, loc, buffer, output);
    }
  }
  checks.finish(earlySizes);
  auto exit = cast<func::ReturnOp>(host.front().back());
  exit.getOperandsMutable().append(allocated);
  host.setType(
      b.getFunctionType(host.getArgumentTypes(), exit.getOperandTypes()));
}

LogicalResult HostBufferizer::run(func::FuncOp old, InterfaceAttr interface) {
  for (auto [size, dimension] :
       llvm::zip(host.getArguments(),
                 interface.getDimensions().getAsRange<DimensionAttr>())) {
    checks.requireAtLeast(size, dimension.getLow());
    if (dimension.getHigh() >= 0)
      checks.requireAtMost(size, dimension.getHigh());
  }
  ValueRange results = old.front().getTerminator()->getOperands();
  SmallVector<Value> outputs;
  {
    ArgumentAppender arguments(host);
    for (auto [tensor, port] : llvm::zip(
             old.getArguments(), interface.getInputs().getAsRange<PortAttr>()))
      if (failed(buffers.addInput(arguments, tensor, port)))
        return failure();
    for (auto [index, tensor] : llvm::enumerate(results)) {
      FailureOr<Value> output = late.outputs.contains(index)
                                    ? Value()
                                    : buffers.addOutput(arguments, tensor);
      if (failed(output))
        return failure();
      outputs.push_back(*output);
    }
  }
  if (failed(convertBody(old.front())))
    return failure();
  convertReturn(results, outputs);
  return success();
}
