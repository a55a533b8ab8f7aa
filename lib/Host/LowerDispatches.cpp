//===- LowerDispatches.cpp - From dispatches to tables of tasks -----------===//

#include "HostModule.h"
#include "Launches.h"
#include "Tables.h"
#include "Tasks.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Host/CallMemory.h"
#include "ingot/Host/Passes.h"
#include "ingot/Target/Target.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/SCCIterator.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_LOWERDISPATCHESPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// Replaces the dispatches of a host function by walks of tables, which share
/// two arrays on its stack.
class TableEmitter {
public:
  /// `launches` is null for a CPU.
  TableEmitter(ModuleOp module, func::FuncOp host, const Launches *launches);

  void convert(Block *block);
  int64_t getTableBytes() const { return tableBytes; }

private:
  /// Walks the table so far before `op`, and starts a new one.
  void flush(Operation *op);

  const Launches *launches;
  LLVM::LLVMFuncOp walker;
  Value executor;
  LLVM::AllocaOp bases;
  LLVM::AllocaOp arguments;
  DispatchTable table;
  int64_t numTables = 0;
  int64_t tableBytes = 0;
};
} // namespace

static LLVM::AllocaOp buildWordArray(func::FuncOp host) {
  auto b = OpBuilder::atBlockBegin(&host.front());
  Value one =
      LLVM::ConstantOp::create(b, host.getLoc(), b.getI64IntegerAttr(1));
  return LLVM::AllocaOp::create(
      b, host.getLoc(), LLVM::LLVMPointerType::get(b.getContext()),
      LLVM::LLVMArrayType::get(b.getI64Type(), 0), one, alignof(uint64_t));
}

static void reserveWords(LLVM::AllocaOp array, size_t words) {
  auto type = cast<LLVM::LLVMArrayType>(array.getElemType());
  if (words > type.getNumElements())
    array.setElemType(LLVM::LLVMArrayType::get(type.getElementType(), words));
}

static Value getExecutor(func::FuncOp host) {
  return getOrAppendArgument(host, Role::Executor,
                             LLVM::LLVMPointerType::get(host.getContext()));
}

TableEmitter::TableEmitter(ModuleOp module, func::FuncOp host,
                           const Launches *launches)
    : launches(launches), walker(addTableWalker(module, launches != nullptr)),
      executor(getExecutor(host)), bases(buildWordArray(host)),
      arguments(buildWordArray(host)), table(bases, launches) {}

void TableEmitter::flush(Operation *op) {
  ArrayRef<uint64_t> words = table.getWords();
  if (words.empty())
    return;
  OpBuilder b(walker);
  Location loc = op->getLoc();
  int64_t count = std::ssize(words);
  auto global = LLVM::GlobalOp::create(
      b, loc, LLVM::LLVMArrayType::get(b.getI64Type(), count),
      /*isConstant=*/true, LLVM::Linkage::Internal,
      (kHostName + ".table" + Twine(numTables++)).str(),
      DenseElementsAttr::get(RankedTensorType::get(count, b.getI64Type()),
                             words),
      alignof(uint64_t));
  tableBytes += count * static_cast<int64_t>(sizeof(uint64_t));

  b.setInsertionPoint(op);
  Value address = LLVM::AddressOfOp::create(b, loc, global);
  Value length = LLVM::ConstantOp::create(b, loc, b.getI64IntegerAttr(count));
  LLVM::CallOp::create(b, loc, walker,
                       ValueRange{address, length, bases, arguments, executor});
  reserveWords(bases, table.getNumBases());
  table = DispatchTable(bases, launches);
}

void TableEmitter::convert(Block *block) {
  // A dispatch waits for the next op that could tell, so the arithmetic on
  // sizes between dispatches does not end a table.
  for (Operation &op : llvm::make_early_inc_range(*block)) {
    auto dispatch = dyn_cast<DispatchOp>(op);
    if (dispatch ? table.isFull()
                 : !isMemoryEffectFree(&op) || op.getNumRegions() != 0 ||
                       &op == &block->back())
      flush(&op);
    if (!dispatch)
      continue;
    table.append(dispatch);
    reserveWords(arguments, dispatch.getInputs().size() +
                                dispatch.getOutputs().size() +
                                (launches ? 1 : 0));
    dispatch.erase();
  }
}

static LogicalResult checkLowerable(func::FuncOp kernel, DispatchOp dispatch,
                                    size_t maxOperands) {
  if (!dispatch.getTasks())
    return dispatch.emitOpError("expected a number of tasks");
  if (dispatch.getInputs().size() + dispatch.getOutputs().size() > maxOperands)
    return emitError(dispatch.getLoc(), "a kernel with over ")
           << maxOperands << " operands is not supported";
  for (TypeRange types : {TypeRange(dispatch.getOperands()),
                          TypeRange(kernel.getArgumentTypes())})
    for (Type type : types)
      if (!isTaskOperand(type))
        return dispatch.emitOpError("expected flat buffers and scalars of at "
                                    "most 64 bits, found ")
               << type;
  return success();
}

/// Returns the bytes of the tables that batches walk. Each is a weight, and the
/// first input of its kernel.
static int64_t countBatchTableBytes(HostProgram &program) {
  auto schedules =
      getIngotDialect(program.host.getContext()).getKernelAttrHelper();
  DenseSet<Value> tables;
  int64_t bytes = 0;
  for (auto &[kernel, dispatches] : program.kernels) {
    ScheduleAttr schedule = schedules.getAttr(kernel);
    if (!schedule || schedule.getKind() != KernelKind::Batch)
      continue;
    for (DispatchOp dispatch : dispatches) {
      Value table =
          dispatch.getInputs().empty() ? Value() : dispatch.getInputs().front();
      auto view = table ? table.getDefiningOp<memref::ViewOp>() : nullptr;
      if (view &&
          view.getSource() == findArgument(program.host, Role::Weights) &&
          tables.insert(table).second)
        bytes += view.getType().getNumElements() *
                 getElementBytes(view.getType().getElementType());
    }
  }
  return bytes;
}

/// Counts along the path that has the most, and the blocks of a loop once each.
static int64_t countDispatches(Region &region) {
  DenseMap<Block *, int64_t> untilExit;
  // Each component comes after those that it leads to.
  for (auto component = llvm::scc_begin(&region); !component.isAtEnd();
       ++component) {
    int64_t own = 0;
    int64_t later = 0;
    for (Block *block : *component) {
      block->walk([&](DispatchOp) { ++own; });
      for (Block *successor : block->getSuccessors())
        later = std::max(later, untilExit.lookup(successor));
    }
    for (Block *block : *component)
      untilExit[block] = own + later;
  }
  return untilExit.lookup(&region.front());
}

/// Numbers the kernels of a GPU, and records their names in that order.
static Launches planLaunches(ModuleOp module, HostProgram &program) {
  auto schedules = getIngotDialect(module.getContext()).getKernelAttrHelper();
  Launches launches;
  SmallVector<Attribute> names;
  for (auto &[kernel, dispatches] : program.kernels) {
    // The attribute is what makes a function the device's.
    if (!schedules.isAttrPresent(kernel))
      schedules.setAttr(
          kernel, ScheduleAttr::get(module.getContext(), KernelKind::Generic));
    launches[kernel.getSymNameAttr()] = {
        std::ssize(names), schedules.getAttr(kernel).getThreads()};
    names.push_back(kernel.getSymNameAttr());
  }
  module->setAttr(kLaunchedKernels, ArrayAttr::get(module.getContext(), names));
  return launches;
}

static LogicalResult lowerDispatches(ModuleOp module, HostProgram &program,
                                     bool isForGpu) {
  auto schedules = getIngotDialect(module.getContext()).getKernelAttrHelper();
  int64_t numDispatches = countDispatches(program.host.getBody());
  int64_t numFallbacks = 0;
  for (auto &[kernel, dispatches] : program.kernels) {
    for (DispatchOp dispatch : dispatches)
      if (failed(checkLowerable(kernel, dispatch,
                                isForGpu ? kMaxLaunchOperands
                                         : DispatchTable::kMaxOperands)))
        return failure();
    ScheduleAttr schedule = schedules.getAttr(kernel);
    if (!schedule || schedule.getKind() == KernelKind::Generic)
      ++numFallbacks;
  }

  int64_t tableBytes = countBatchTableBytes(program);
  Launches launches;
  if (isForGpu) {
    if (failed(lowerDeviceAccesses(program.host, getExecutor(program.host))))
      return failure();
    launches = planLaunches(module, program);
  }
  if (numDispatches > 0) {
    TableEmitter emitter(module, program.host, isForGpu ? &launches : nullptr);
    program.host.walk([&](Block *block) { emitter.convert(block); });
    tableBytes += emitter.getTableBytes();
  }
  if (!isForGpu)
    for (auto &[kernel, dispatches] : program.kernels)
      replaceWithTask(kernel);

  recordStatistic(module, "kernels", std::ssize(program.kernels));
  recordStatistic(module, "dispatches", numDispatches);
  recordStatistic(module, "fallback_kernels", numFallbacks);
  recordStatistic(module, "table_bytes", tableBytes);
  return success();
}

namespace {
struct LowerDispatches : ingot::impl::LowerDispatchesPassBase<LowerDispatches> {
  void runOnOperation() override {
    FailureOr<HostProgram> program = HostProgram::of(getOperation());
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(program) || failed(target) ||
        failed(lowerDispatches(getOperation(), *program, target->isGpu())))
      signalPassFailure();
  }
};
} // namespace
