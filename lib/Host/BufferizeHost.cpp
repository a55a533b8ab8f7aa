//===- BufferizeHost.cpp - From the host's tensors to flat buffers --------===//
//
// Every dispatch overwrites a destination of its own, so there are no conflicts
// to analyse, and one walk does what can take one-shot bufferization cubic
// time.
//
//===----------------------------------------------------------------------===//

#include "Failures.h"
#include "HostBuffers.h"
#include "HostModule.h"
#include "ingot/Analysis/View.h"
#include "ingot/Host/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_BUFFERIZEHOSTPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

static bool isTensorValue(Value value) {
  return isa<TensorType>(value.getType());
}

static SmallVector<Value> dropTensors(ValueRange values) {
  return llvm::filter_to_vector(values, std::not_fn(isTensorValue));
}

namespace {
/// Rebuilds the body of the old host function in the new one.
class HostBufferizer {
public:
  /// `host` has its dimensions as arguments, and only returns a constant.
  explicit HostBufferizer(func::FuncOp host)
      : host(host), prologue(&host.front().front()), b(&host.front().back()),
        sizes(prologue), checks(host, kShapesName),
        buffers(host, prologue, checks) {}

  LogicalResult run(func::FuncOp old, InterfaceAttr interface);
  ArrayAttr getWeights() const { return buffers.getWeights(); }

private:
  LogicalResult defineSizes(Value tensor, ArrayRef<OpFoldResult> mixed);
  Operation *cloneWithoutTensors(Operation *op);

  LogicalResult convertBody(Block &block);
  LogicalResult convertAny(Operation *op);
  LogicalResult convert(ViewOp op);
  LogicalResult convert(tensor::DimOp op);
  LogicalResult convert(tensor::ExtractOp op);
  LogicalResult convert(cf::AssertOp op);
  LogicalResult convert(DispatchOp op);
  LogicalResult convertControlFlow(Operation *op);
  LogicalResult convertTerminator(Operation *op, Operation *control);

  func::FuncOp host;
  OpBuilder prologue;
  OpBuilder b;
  /// The scalars of the old function: in the prologue, and in their own place.
  Recomputation sizes;
  IRMapping scalars;
  SizeFunction checks;
  HostBuffers buffers;
};
} // namespace

LogicalResult HostBufferizer::defineSizes(Value tensor,
                                          ArrayRef<OpFoldResult> mixed) {
  FailureOr<Shape> shape = sizes.getSizes(tensor.getLoc(), mixed);
  return failed(shape) ? failure() : buffers.defineShape(tensor, *shape);
}

/// Copies `op` without its tensor operands and results, and with empty regions.
Operation *HostBufferizer::cloneWithoutTensors(Operation *op) {
  OperationState state(op->getLoc(), op->getName());
  for (Value operand : dropTensors(op->getOperands()))
    state.addOperands(scalars.lookup(operand));
  SmallVector<Value> results = dropTensors(op->getResults());
  state.addTypes(ValueRange(results).getTypes());
  state.addAttributes(op->getAttrDictionary().getValue());
  for (size_t count = op->getNumRegions(); count > 0; --count)
    state.addRegion();
  Operation *copy = b.create(state);
  scalars.map(results, copy->getResults());
  return copy;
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
    Value wanted = elements.buildValue(prologue, loc);
    Value equal =
        arith::CmpIOp::create(prologue, loc, arith::CmpIPredicate::eq, wanted,
                              available.buildValue(prologue, loc));
    checks.require(equal, INGOT_ERROR_SHAPE_MISMATCH,
                   "a reshape changes the number of elements");
  }
  buffers.alias(op, op.getSource());
  return success();
}

LogicalResult HostBufferizer::convert(tensor::DimOp op) {
  Shape shape = buffers.getShape(op.getSource());
  std::optional<int64_t> axis = op.getConstantIndex();
  if (!axis || *axis < 0 || *axis >= std::ssize(shape))
    return op.emitOpError("expected a constant axis below the rank");
  Value size = shape[*axis].buildValue(prologue, op.getLoc());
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
    outputs.push_back(buffers.define(b, result));
  }
  DispatchOp::create(b, op.getLoc(), TypeRange(), op.getKernel(),
                     scalars.lookupOrNull(Value(op.getTasks())), inputs,
                     outputs, op.getMinParallel());
  return success();
}

LogicalResult HostBufferizer::convertTerminator(Operation *op,
                                                Operation *control) {
  Operation *parent = op->getParentOp();
  ValueRange from = op->getOperands();
  ValueRange to = parent->getResults();
  if (auto condition = dyn_cast<scf::ConditionOp>(op)) {
    // What a `while` only passes on from its condition can stay where it is.
    from = condition.getArgs();
    for (auto [source, result] : llvm::zip_equal(from, to))
      if (llvm::is_contained(op->getBlock()->getArguments(), source))
        buffers.alias(result, source);
  } else if (auto loop = dyn_cast<scf::WhileOp>(parent)) {
    to = loop.getBeforeArguments();
  }
  if (failed(buffers.carry(b, control, from, to)))
    return failure();
  cloneWithoutTensors(op);
  return success();
}

LogicalResult HostBufferizer::convertControlFlow(Operation *op) {
  Operation *control = cloneWithoutTensors(op);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(control);
  if (auto loop = dyn_cast<scf::ForOp>(op))
    if (failed(
            buffers.carry(b, control, loop.getInitArgs(), loop.getResults())))
      return failure();
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    if (failed(buffers.carry(b, control, loop.getInits(),
                             loop.getBeforeArguments())))
      return failure();

  for (auto [region, copy] :
       llvm::zip_equal(op->getRegions(), control->getRegions())) {
    if (region.empty())
      continue;
    Block *block = b.createBlock(&copy);
    for (Value argument : dropTensors(region.getArguments()))
      scalars.map(argument,
                  block->addArgument(argument.getType(), argument.getLoc()));
    // The body of a loop sees the values that would be its results.
    if (isa<LoopLikeOpInterface>(op) && &region == &op->getRegions().back())
      for (auto [argument, result] :
           llvm::zip_equal(region.getArguments().take_back(op->getNumResults()),
                           op->getResults())) {
        buffers.copyShape(argument, result);
        buffers.alias(argument, result);
      }
    if (failed(convertBody(region.front())) ||
        failed(convertTerminator(region.front().getTerminator(), control)))
      return failure();
  }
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
        return buffers.defineShape(weight, getShape(weight));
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

LogicalResult HostBufferizer::run(func::FuncOp old, InterfaceAttr interface) {
  for (auto [size, dimension] :
       llvm::zip(host.getArguments(),
                 interface.getDimensions().getAsRange<DimensionAttr>())) {
    checks.requireAtLeast(size, dimension.getLow());
    if (dimension.getHigh() >= 0)
      checks.requireAtMost(size, dimension.getHigh());
  }
  for (auto [tensor, port] : llvm::zip(
           old.getArguments(), interface.getInputs().getAsRange<PortAttr>()))
    if (failed(buffers.addInput(tensor, port)))
      return failure();
  ValueRange results = old.front().getTerminator()->getOperands();
  SmallVector<Value> outputs;
  for (Value tensor : results) {
    FailureOr<Value> output = buffers.addOutput(tensor);
    if (failed(output))
      return failure();
    outputs.push_back(*output);
  }
  if (failed(convertBody(old.front())))
    return failure();

  SmallVector<Value> outputSizes;
  for (auto [tensor, output] : llvm::zip_equal(results, outputs)) {
    if (Value buffer = buffers.get(b, tensor); buffer != output)
      memref::CopyOp::create(b, tensor.getLoc(), buffer, output);
    for (const Extent &size : buffers.getShape(tensor))
      outputSizes.push_back(size.buildValue(prologue, tensor.getLoc()));
  }
  checks.finish(outputSizes);
  return success();
}

static LogicalResult bufferizeHost(ModuleOp module, func::FuncOp old) {
  FailureOr<InterfaceAttr> interface = findInterface(module);
  if (failed(interface))
    return failure();
  Location loc = old.getLoc();
  if (!old.getBody().hasOneBlock() ||
      old.getNumArguments() != interface->getInputs().size() ||
      old.getNumResults() != interface->getOutputs().size())
    return emitError(loc, "expected one block with the interface's ")
           << interface->getInputs().size() << " inputs and "
           << interface->getOutputs().size() << " outputs";

  OpBuilder b(old);
  auto host = func::FuncOp::create(b, loc, kHostName,
                                   b.getFunctionType({}, b.getI32Type()));
  b.setInsertionPointToEnd(host.addEntryBlock());
  func::ReturnOp::create(b, loc, buildStatus(b, loc, INGOT_OK));
  for (size_t count = interface->getDimensions().size(); count > 0; --count)
    appendArgument(host, Role::Dimension, b.getIndexType());
  HostBufferizer bufferizer(host);
  if (failed(bufferizer.run(old, *interface)))
    return failure();
  getIngotDialect(b.getContext())
      .getWeightsAttrHelper()
      .setAttr(module, bufferizer.getWeights());
  old.erase();
  return success();
}

namespace {
struct BufferizeHost : ingot::impl::BufferizeHostPassBase<BufferizeHost> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> host = findFunction(getOperation(), kHostName);
    if (failed(host) || failed(bufferizeHost(getOperation(), *host)))
      signalPassFailure();
  }
};
} // namespace
