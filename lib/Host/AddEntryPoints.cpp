//===- AddEntryPoints.cpp - The functions that C calls --------------------===//

#include "EntryPoint.h"
#include "Failures.h"
#include "ingot/Host/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

#include <limits>

namespace mlir::ingot {
#define GEN_PASS_DEF_ADDENTRYPOINTSPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// What the entry points call.
struct PlannedModel {
  InterfaceAttr interface;
  func::FuncOp host;
  func::FuncOp shapes;
  func::FuncOp arenaBytes;
};
} // namespace

/// Supplies the dimensions at `dims`, and returns them.
static SmallVector<Value>
supplyDimensions(EntryPoint &b, InterfaceAttr interface, Value dims) {
  b.requirePointer(dims,
                   b.buildConstant(std::ssize(interface.getDimensions())));
  SmallVector<Value> dimensions;
  for (size_t index : llvm::seq(interface.getDimensions().size())) {
    dimensions.push_back(
        LLVM::LoadOp::create(b, b.getI64Type(), b.buildSlot(dims, index)));
    b.supply(Role::Dimension, dimensions.back());
  }
  return dimensions;
}

/// Supplies and returns the `i32` number of `workers`, but at least one.
static Value supplyWorkers(EntryPoint &b, Value workers) {
  Value wide = LLVM::SExtOp::create(b, b.getI64Type(), workers);
  Value count = arith::MaxSIOp::create(b, wide, b.buildConstant(1));
  b.supply(Role::Workers, count);
  return count;
}

/// Supplies the workers of `executor`, and the executor if it has several.
static void supplyExecutor(EntryPoint &b, Value executor) {
  Block *start = b.getInsertionBlock();
  Block *known =
      b.createBlock(start->getNextNode(), b.getI32Type(), b.getLoc());
  Block *present = b.createBlock(known);
  Value declared = LLVM::LoadOp::create(
      b, b.getI32Type(),
      b.buildSlot(executor,
                  offsetof(ingot_executor, workers) / sizeof(int64_t)));
  cf::BranchOp::create(b, known, declared);

  b.setInsertionPointToEnd(start);
  Value none = LLVM::ZeroOp::create(b, b.getI32Type());
  cf::CondBranchOp::create(b, b.buildIsNonzero(executor), present, ValueRange(),
                           known, none);

  b.setInsertionPointToEnd(known);
  Value workers = supplyWorkers(b, known->getArgument(0));
  Value several = LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::sgt, workers,
                                       b.buildConstant(1));
  Value null = LLVM::ZeroOp::create(b, executor.getType());
  b.supply(Role::Executor, LLVM::SelectOp::create(b, several, executor, null));
}

static void supplyArena(EntryPoint &b, Value arena, Value bytes, Value needed) {
  b.requirePointer(arena, needed);
  b.failIf(LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ult, bytes, needed),
           INGOT_ERROR_ARENA_TOO_SMALL);
  Value address = LLVM::PtrToIntOp::create(b, b.getI64Type(), arena);
  Value misaligned = b.buildIsNonzero(
      LLVM::AndOp::create(b, address, b.buildConstant(kBufferAlignment - 1)));
  b.failIf(LLVM::AndOp::create(b, misaligned, b.buildIsNonzero(needed)),
           INGOT_ERROR_ARENA_MISALIGNED);
  b.supply(Role::Arena, arena, needed);
}

/// Supplies the tensors at `pointers`. `sizes` are those of all axes of
/// `ports`.
static void supplyTensors(EntryPoint &b, Role role, Value pointers,
                          ArrayAttr ports, ArrayRef<Value> sizes) {
  b.requirePointer(pointers, b.buildConstant(std::ssize(ports)));
  for (auto [index, port] : llvm::enumerate(ports.getAsRange<PortAttr>())) {
    Value elements = b.buildConstant(1);
    for (int64_t count = port.getType().getRank(); count > 0; --count)
      elements = LLVM::MulOp::create(b, elements, sizes.consume_front());
    Value tensor = LLVM::LoadOp::create(b, pointers.getType(),
                                        b.buildSlot(pointers, index));
    b.requirePointer(tensor, elements);
    b.supply(role, tensor, elements);
  }
}

static SmallVector<Value> buildInputSizes(EntryPoint &b,
                                          InterfaceAttr interface,
                                          ArrayRef<Value> dimensions) {
  SmallVector<Value> sizes;
  for (PortAttr port : interface.getInputs().getAsRange<PortAttr>()) {
    size_t dynamic = 0;
    for (int64_t size : port.getType().getShape())
      sizes.push_back(ShapedType::isStatic(size)
                          ? b.buildConstant(size)
                          : dimensions[port.getDimensions()[dynamic++]]);
  }
  return sizes;
}

static void supplyWeights(EntryPoint &b, func::FuncOp host) {
  OpBuilder outside(host);
  auto weights = LLVM::GlobalOp::create(
      outside, b.getLoc(), LLVM::LLVMArrayType::get(b.getI8Type(), 0),
      /*isConstant=*/true, LLVM::Linkage::External, "ingot_weights",
      Attribute(), kBufferAlignment,
      /*addrSpace=*/0, /*dsoLocal=*/true);
  weights.setVisibility_(LLVM::Visibility::Hidden);
  Value address = LLVM::AddressOfOp::create(b, weights);
  b.supply(Role::Weights, address,
           b.buildConstant(std::numeric_limits<int64_t>::max()));
}

static void addArenaBytes(const PlannedModel &model, Builder types,
                          Type pointer) {
  EntryPoint b(model.host, "ingot_arena_bytes", {pointer, types.getI32Type()},
               types.getI64Type());
  supplyDimensions(b, model.interface, b.getParameter(0));
  supplyWorkers(b, b.getParameter(1));
  b.call(model.shapes);
  func::ReturnOp::create(b, b.call(model.arenaBytes));
}

static void addOutputShapes(const PlannedModel &model, Builder types,
                            Type pointer) {
  EntryPoint b(model.host, "ingot_output_shapes", {pointer, pointer},
               types.getI32Type());
  supplyDimensions(b, model.interface, b.getParameter(0));
  b.supply(Role::Workers, b.buildConstant(1));
  SmallVector<Value> sizes = b.call(model.shapes);
  b.call(model.arenaBytes);
  b.requirePointer(b.getParameter(1), b.buildConstant(std::ssize(sizes)));
  for (auto [index, size] : llvm::enumerate(sizes))
    LLVM::StoreOp::create(b, size, b.buildSlot(b.getParameter(1), index));
  func::ReturnOp::create(b, buildStatus(b, b.getLoc(), INGOT_OK));
}

static void addRun(const PlannedModel &model, Builder types, Type pointer) {
  EntryPoint b(
      model.host, "ingot_run",
      {pointer, types.getI64Type(), pointer, pointer, pointer, pointer},
      types.getI32Type());
  InterfaceAttr interface = model.interface;
  SmallVector<Value> dimensions =
      supplyDimensions(b, interface, b.getParameter(2));
  supplyExecutor(b, b.getParameter(5));
  SmallVector<Value> outputSizes = b.call(model.shapes);
  supplyArena(b, b.getParameter(0), b.getParameter(1),
              b.call(model.arenaBytes).front());
  supplyTensors(b, Role::Input, b.getParameter(3), interface.getInputs(),
                buildInputSizes(b, interface, dimensions));
  supplyTensors(b, Role::Output, b.getParameter(4), interface.getOutputs(),
                outputSizes);
  if (findArgument(model.host, Role::Weights))
    supplyWeights(b, model.host);
  b.call(model.host);
  func::ReturnOp::create(b, buildStatus(b, b.getLoc(), INGOT_OK));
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

static LogicalResult addEntryPoints(ModuleOp module, InterfaceAttr interface) {
  size_t outputAxes = 0;
  for (PortAttr port : interface.getOutputs().getAsRange<PortAttr>())
    outputAxes += port.getType().getRank();
  std::map<Role, size_t> roles{
      {Role::Dimension, interface.getDimensions().size()}, {Role::Workers, 1}};
  FailureOr<func::FuncOp> shapes =
      findCallee(module, kShapesName, roles, outputAxes);
  FailureOr<func::FuncOp> arenaBytes =
      findCallee(module, kArenaBytesName, roles, 1);
  roles.insert({{Role::Input, interface.getInputs().size()},
                {Role::Output, interface.getOutputs().size()},
                {Role::Weights, 1},
                {Role::Arena, 1},
                {Role::Executor, 1}});
  FailureOr<func::FuncOp> host = findCallee(module, kHostName, roles, 0);
  if (failed(shapes) || failed(arenaBytes) || failed(host))
    return failure();

  // The program that links the model has a `main` of its own.
  host->setName((kHostName + ".body").str());
  PlannedModel model{interface, *host, *shapes, *arenaBytes};
  for (auto *add : {addArenaBytes, addOutputShapes, addRun})
    add(model, Builder(module),
        LLVM::LLVMPointerType::get(module.getContext()));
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
