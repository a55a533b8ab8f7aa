//===- CallArguments.cpp - Checking what a C caller passes ----------------===//

#include "CallArguments.h"

#include "ingot/Dialect/StoredSizes.h"
#include "ingot/Host/CallMemory.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

#include <limits>

using namespace mlir;
using namespace mlir::ingot;

/// Goes on where `dims` is not null. Returns the block that takes the sizes,
/// which gets the `stored` ones otherwise.
static Block *branchOnNull(EntryPoint &b, Value dims,
                           ArrayRef<int64_t> stored) {
  SmallVector<Value> sizes = llvm::map_to_vector(
      stored, [&](int64_t size) { return b.buildConstant(size); });
  Block *start = b.getInsertionBlock();
  Block *known =
      b.createBlock(start->getNextNode(), ValueRange(sizes).getTypes(),
                    SmallVector<Location>(sizes.size(), b.getLoc()));
  Block *given = b.createBlock(known);
  b.setInsertionPointToEnd(start);
  cf::CondBranchOp::create(b, b.buildIsNonzero(dims), given, ValueRange(),
                           known, sizes);
  b.setInsertionPointToEnd(given);
  return known;
}

SmallVector<Value> ingot::supplyDimensions(EntryPoint &b, ModuleOp module,
                                           InterfaceAttr interface,
                                           Value dims) {
  size_t count = interface.getDimensions().size();
  ArrayRef<int64_t> stored = getStoredSizes(module, count);
  Block *known = nullptr;
  if (stored.empty())
    b.requirePointer(dims, b.buildConstant(static_cast<int64_t>(count)));
  else
    known = branchOnNull(b, dims, stored);
  SmallVector<Value> dimensions;
  for (size_t index : llvm::seq(count))
    dimensions.push_back(
        LLVM::LoadOp::create(b, b.getI64Type(), b.buildSlot(dims, index)));
  if (known) {
    cf::BranchOp::create(b, known, dimensions);
    b.setInsertionPointToEnd(known);
    dimensions.assign(known->args_begin(), known->args_end());
  }
  for (Value dimension : dimensions)
    b.supply(Role::Dimension, dimension);
  return dimensions;
}

Value ingot::supplyWorkers(EntryPoint &b, Value workers) {
  Value wide = LLVM::SExtOp::create(b, b.getI64Type(), workers);
  Value count = arith::MaxSIOp::create(b, wide, b.buildConstant(1));
  b.supply(Role::Workers, count);
  return count;
}

void ingot::supplyExecutor(EntryPoint &b, Value executor) {
  Block *start = b.getInsertionBlock();
  Block *known =
      b.createBlock(start->getNextNode(), b.getI32Type(), b.getLoc());
  Block *present = b.createBlock(known);
  Value declared = LLVM::LoadOp::create(
      b, b.getI32Type(),
      b.buildPointerSlot(executor,
                         offsetof(ingot_executor, workers) / sizeof(void *)));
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

void ingot::supplyArena(EntryPoint &b, Value arena, Value bytes, Value needed,
                        int64_t reserved) {
  // A model without buffers can do without the stamp too, at a cost in time.
  Value skipped = b.buildConstant(reserved);
  Value address = LLVM::PtrToIntOp::create(b, b.getI64Type(), arena);
  Value buffers = LLVM::SubOp::create(b, needed, skipped);
  Value given = LLVM::OrOp::create(b, address, bytes);
  needed = LLVM::SelectOp::create(
      b, b.buildIsNonzero(LLVM::OrOp::create(b, given, buffers)), needed,
      buffers);

  b.requirePointer(arena, needed);
  b.failIf(LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ult, bytes, needed),
           INGOT_ERROR_ARENA_TOO_SMALL);
  Value misaligned = b.buildIsNonzero(
      LLVM::AndOp::create(b, address, b.buildConstant(kBufferAlignment - 1)));
  b.failIf(LLVM::AndOp::create(b, misaligned, b.buildIsNonzero(needed)),
           INGOT_ERROR_ARENA_MISALIGNED);
  b.supply(
      Role::Arena,
      LLVM::GEPOp::create(b, arena.getType(), b.getI8Type(), arena, skipped),
      buffers);
}

/// Supplies the tensor at `index` of `pointers`.
static void supplyTensor(EntryPoint &b, Role role, Value pointers, size_t index,
                         ArrayRef<Value> sizes) {
  Value elements = b.buildConstant(1);
  for (Value size : sizes)
    elements = LLVM::MulOp::create(b, elements, size);
  Value tensor = LLVM::LoadOp::create(b, pointers.getType(),
                                      b.buildPointerSlot(pointers, index));
  b.requirePointer(tensor, elements);
  b.supply(role, tensor, elements);
}

void ingot::supplyInputs(EntryPoint &b, InterfaceAttr interface, Value pointers,
                         ArrayRef<Value> dimensions) {
  ArrayAttr ports = interface.getInputs();
  b.requirePointer(pointers, b.buildConstant(std::ssize(ports)));
  for (auto [index, port] : llvm::enumerate(ports.getAsRange<PortAttr>())) {
    SmallVector<Value> sizes;
    size_t dynamic = 0;
    for (int64_t size : port.getType().getShape())
      sizes.push_back(ShapedType::isStatic(size)
                          ? b.buildConstant(size)
                          : dimensions[port.getDimensions()[dynamic++]]);
    supplyTensor(b, Role::Input, pointers, index, sizes);
  }
}

void ingot::supplyOutputs(EntryPoint &b, ModuleOp module,
                          InterfaceAttr interface, Value pointers,
                          ArrayRef<Value> sizes) {
  ArrayAttr ports = interface.getOutputs();
  b.requirePointer(pointers, b.buildConstant(std::ssize(ports)));
  for (auto [index, port] : llvm::enumerate(ports.getAsRange<PortAttr>())) {
    size_t rank = port.getType().getRank();
    if (!isAllocatedOutput(module, index))
      supplyTensor(b, Role::Output, pointers, index, sizes.take_front(rank));
    sizes = sizes.drop_front(rank);
  }
}

Value ingot::buildWeightsAddress(EntryPoint &b, func::FuncOp host) {
  OpBuilder outside(host);
  auto weights = LLVM::GlobalOp::create(
      outside, b.getLoc(), LLVM::LLVMArrayType::get(b.getI8Type(), 0),
      /*isConstant=*/true, LLVM::Linkage::External, "ingot_weights",
      Attribute(), kBufferAlignment,
      /*addrSpace=*/0, /*dsoLocal=*/true);
  weights.setVisibility_(LLVM::Visibility::Hidden);
  return LLVM::AddressOfOp::create(b, weights);
}

void ingot::supplyWeights(EntryPoint &b, Role role, Value address) {
  b.supply(role, address, b.buildConstant(std::numeric_limits<int64_t>::max()));
}
