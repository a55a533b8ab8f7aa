//===- AddEntryPoints.cpp - The functions that C calls --------------------===//

#include "CallArguments.h"
#include "Heap.h"
#include "Launches.h"
#include "ingot/Host/CallMemory.h"
#include "ingot/Host/Passes.h"
#include "ingot/Target/Target.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_ADDENTRYPOINTSPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// What the entry points call.
struct PlannedModel {
  ModuleOp module;
  InterfaceAttr interface;
  func::FuncOp host;
  func::FuncOp shapes;
  func::FuncOp arenaBytes;
  int64_t heapBlocks;
  int64_t reservedBytes;
  IntegerType sizeType;

  EntryPoint
  start(StringRef name, TypeRange parameters,
        EntryPoint::Result result = EntryPoint::Result::Status) const {
    return {host, name, parameters, result, sizeType};
  }
};

struct RunArguments {
  Value arena, arenaBytes, dims, inputs, outputs;
  /// Null for a GPU.
  Value executor;
};
} // namespace

/// Returns the bytes of arena that the caller must give, as a `size_t`.
static Value measureArena(EntryPoint &b, const PlannedModel &model) {
  return b.narrowSize(
      arith::AddIOp::create(b, b.call(model.arenaBytes).front(),
                            b.buildConstant(model.reservedBytes)));
}

static void storeSizes(EntryPoint &b, ArrayRef<Value> sizes, Value array) {
  for (auto [index, size] : llvm::enumerate(sizes))
    LLVM::StoreOp::create(b, size, b.buildSlot(array, index));
}

static void addArenaBytes(const PlannedModel &model, Builder types,
                          Type pointer) {
  EntryPoint b = model.start("ingot_arena_bytes", {pointer, types.getI32Type()},
                             EntryPoint::Result::Size);
  supplyDimensions(b, model.module, model.interface, b.getParameter(0));
  supplyWorkers(b, b.getParameter(1));
  b.call(model.shapes);
  func::ReturnOp::create(b, measureArena(b, model));
}

static void addOutputShapes(const PlannedModel &model, Builder types,
                            Type pointer) {
  EntryPoint b = model.start("ingot_output_shapes", {pointer, pointer});
  supplyDimensions(b, model.module, model.interface, b.getParameter(0));
  b.supply(Role::Workers, b.buildConstant(1));
  SmallVector<Value> sizes = b.call(model.shapes);
  measureArena(b, model);
  b.requirePointer(b.getParameter(1), b.buildConstant(std::ssize(sizes)));
  storeSizes(b, sizes, b.getParameter(1));
  b.finish(INGOT_OK);
}

/// Checks and supplies the arguments of a run. Returns the sizes of the
/// outputs.
static SmallVector<Value> supplyRun(EntryPoint &b, const PlannedModel &model,
                                    const RunArguments &call) {
  SmallVector<Value> dimensions =
      supplyDimensions(b, model.module, model.interface, call.dims);
  if (call.executor)
    supplyExecutor(b, call.executor);
  else
    b.supply(Role::Workers, b.buildConstant(1));
  SmallVector<Value> outputSizes = b.call(model.shapes);
  supplyArena(b, call.arena, b.widenSize(call.arenaBytes),
              b.widenSize(measureArena(b, model)), model.reservedBytes);
  supplyInputs(b, model.interface, call.inputs, dimensions);
  supplyOutputs(b, model.module, model.interface, call.outputs, outputSizes);
  Role linked = call.executor ? Role::Weights : Role::HostWeights;
  if (findArgument(model.host, linked))
    supplyWeights(b, linked, buildWeightsAddress(b, model.host));
  return outputSizes;
}

static void addRun(const PlannedModel &model, Builder types, Type pointer) {
  EntryPoint b = model.start("ingot_run", {pointer, model.sizeType, pointer,
                                           pointer, pointer, pointer});
  if (model.heapBlocks > 0)
    return b.finish(INGOT_ERROR_NEEDS_ALLOCATOR);
  supplyRun(b, model,
            {b.getParameter(0), b.getParameter(1), b.getParameter(2),
             b.getParameter(3), b.getParameter(4), b.getParameter(5)});
  b.call(model.host);
  b.finish(INGOT_OK);
}

/// Adds what a GPU's runtime calls in place of `ingot_run`.
static void addEnqueue(const PlannedModel &model, Builder types, Type pointer) {
  EntryPoint b =
      model.start("ingot_enqueue", {pointer, model.sizeType, pointer, pointer,
                                    pointer, pointer, pointer});
  Value arena = b.getParameter(0);
  Value queue = b.getParameter(5);
  supplyRun(b, model,
            {arena, b.getParameter(1), b.getParameter(2), b.getParameter(3),
             b.getParameter(4)});
  b.supply(Role::Executor, queue);
  supplyWeights(b, Role::Weights, b.getParameter(6));
  if (findArgument(model.host, Role::DeviceStatus)) {
    Value one = b.buildConstant(1);
    b.requirePointer(arena, one);
    b.supply(Role::DeviceStatus, arena, one);
    buildClearStatus(b, b.getLoc(), queue, arena);
  }
  b.call(model.host);
  b.finish(INGOT_OK);
}

/// Loads the member of a struct of Abi.h that is at `offset` on this machine.
static Value loadMember(EntryPoint &b, Value object, size_t offset, Type type) {
  return LLVM::LoadOp::create(
      b, type, b.buildPointerSlot(object, offset / sizeof(void *)));
}

/// Stores the blocks among `results` at `outputs`, and puts their sizes among
/// those of all outputs.
static void handOverOutputs(EntryPoint &b, const PlannedModel &model,
                            ArrayRef<Value> results, Value outputs,
                            MutableArrayRef<Value> sizes) {
  for (auto [index, port] :
       llvm::enumerate(model.interface.getOutputs().getAsRange<PortAttr>())) {
    size_t rank = port.getType().getRank();
    if (isAllocatedOutput(model.module, index)) {
      LLVM::StoreOp::create(b, results.consume_front(),
                            b.buildPointerSlot(outputs, index));
      for (Value &size : sizes.take_front(rank))
        size = results.consume_front();
    }
    sizes = sizes.drop_front(rank);
  }
}

static void addRunEx(const PlannedModel &model, Builder types, Type pointer) {
  EntryPoint b = model.start("ingot_run_ex", pointer);
  Location loc = b.getLoc();
  IntegerType sizeType = model.sizeType;
  Value heap = buildHeap(b, loc, model.heapBlocks);
  Value call = b.getParameter(0);
  Value one = b.buildConstant(1);
  b.requirePointer(call, one);
  int64_t members = offsetof(ingot_call, allocator) / sizeof(void *) + 1;
  b.failIf(
      LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ult,
                           b.widenSize(loadMember(
                               b, call, offsetof(ingot_call, size), sizeType)),
                           b.buildConstant(members * sizeType.getWidth() / 8)),
      INGOT_ERROR_STRUCT_SIZE);
  auto load = [&](size_t offset) {
    return loadMember(b, call, offset, pointer);
  };
  RunArguments arguments{
      load(offsetof(ingot_call, arena)),
      loadMember(b, call, offsetof(ingot_call, arena_bytes), sizeType),
      load(offsetof(ingot_call, dims)),
      load(offsetof(ingot_call, inputs)),
      load(offsetof(ingot_call, outputs)),
      load(offsetof(ingot_call, executor))};
  SmallVector<Value> sizes = supplyRun(b, model, arguments);
  Value sizesPointer = load(offsetof(ingot_call, output_sizes));
  b.requirePointer(sizesPointer, b.buildConstant(std::ssize(sizes)));
  Value allocator = load(offsetof(ingot_call, allocator));
  b.requirePointer(allocator, one);
  for (size_t offset : {offsetof(ingot_allocator, allocate),
                        offsetof(ingot_allocator, release)})
    b.requirePointer(loadMember(b, allocator, offset, pointer), one);

  buildOpenHeap(b, loc, heap, allocator);
  b.supply(Role::Heap, heap);
  SmallVector<Value> results = b.call(
      model.host, [&](Value status) { buildCloseHeap(b, loc, heap, status); });
  handOverOutputs(b, model, results, arguments.outputs, sizes);
  storeSizes(b, sizes, sizesPointer);
  b.finish(INGOT_OK);
}

/// Returns the host function `name`, after checking that it takes no more than
/// is `available` of each role, and returns a status and `sizes` sizes.
static FailureOr<func::FuncOp> findCallee(ModuleOp module, StringRef name,
                                          std::map<Role, size_t> available,
                                          size_t sizes) {
  FailureOr<func::FuncOp> function = findFunction(module, name);
  if (failed(function))
    return failure();
  for (BlockArgument argument : function->getArguments()) {
    std::optional<Role> role = getRole(*function, argument);
    if (!role || available[*role]-- == 0)
      return emitError(argument.getLoc(),
                       "expected an `ingot.role` that the caller supplies");
  }
  if (function->getNumResults() != sizes + 1)
    return emitError(function->getLoc(), "expected a status and ")
           << sizes << " sizes as results, found " << function->getNumResults()
           << " results";
  return function;
}

/// Returns the bytes at the start of the arena that no buffer may use.
static int64_t reserveArenaStart(ModuleOp module, func::FuncOp host,
                                 const Target &target) {
  // Only x86 lets a program ask what the processor has.
  if (target.isGpu() ? !findArgument(host, Role::DeviceStatus)
                     : target.isRISCV())
    return 0;
  recordStatistic(module, target.isGpu() ? kStatusBytes : kStampBytes,
                  kBufferAlignment);
  return kBufferAlignment;
}

static LogicalResult addEntryPoints(ModuleOp module, InterfaceAttr interface) {
  FailureOr<Target> target = Target::of(module);
  if (failed(target))
    return failure();
  size_t outputAxes = 0;
  size_t givenOutputs = 0;
  size_t hostResults = 0;
  for (auto [index, port] :
       llvm::enumerate(interface.getOutputs().getAsRange<PortAttr>())) {
    outputAxes += port.getType().getRank();
    if (isAllocatedOutput(module, index))
      hostResults += 1 + port.getType().getRank();
    else
      ++givenOutputs;
  }
  int64_t heapBlocks = getStatistic(module, kHeapBlocks);
  std::map<Role, size_t> roles{
      {Role::Dimension, interface.getDimensions().size()}, {Role::Workers, 1}};
  FailureOr<func::FuncOp> shapes =
      findCallee(module, kShapesName, roles, outputAxes);
  FailureOr<func::FuncOp> arenaBytes =
      findCallee(module, kArenaBytesName, roles, 1);
  roles.insert({{Role::Input, interface.getInputs().size()},
                {Role::Output, givenOutputs},
                {Role::Weights, 1},
                {Role::Arena, 1},
                {Role::Executor, 1},
                {Role::Heap, heapBlocks > 0 && !target->isGpu()},
                {Role::HostWeights, target->isGpu()},
                {Role::DeviceStatus, target->isGpu()}});
  FailureOr<func::FuncOp> host =
      findCallee(module, kHostName, roles, hostResults);
  if (failed(shapes) || failed(arenaBytes) || failed(host))
    return failure();

  // The program that links the model has a `main` of its own.
  host->setName((kHostName + ".body").str());
  PlannedModel model{
      module,
      interface,
      *host,
      *shapes,
      *arenaBytes,
      heapBlocks,
      reserveArenaStart(module, *host, *target),
      IntegerType::get(module.getContext(), target->pointerBits)};
  Type pointer = LLVM::LLVMPointerType::get(module.getContext());
  for (auto *add :
       {addArenaBytes, addOutputShapes, target->isGpu() ? addEnqueue : addRun})
    add(model, Builder(module), pointer);
  if (heapBlocks > 0)
    addRunEx(model, Builder(module), pointer);
  for (func::FuncOp callee : {model.host, model.shapes, model.arenaBytes}) {
    callee.setPrivate();
    callee.removeArgAttrsAttr();
  }
  return success();
}

namespace {
struct AddEntryPoints : ingot::impl::AddEntryPointsPassBase<AddEntryPoints> {
  void runOnOperation() override {
    FailureOr<InterfaceAttr> interface = findInterface(getOperation());
    if (failed(interface) || failed(addEntryPoints(getOperation(), *interface)))
      signalPassFailure();
  }
};
} // namespace
