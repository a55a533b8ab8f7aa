//===- HoistScratch.cpp - From a kernel's allocations to scratch ----------===//

#include "HostModule.h"
#include "Recomputation.h"
#include "ingot/Host/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_HOISTSCRATCHPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Returns whether `buffer`, or an alias of it, leaves its region.
static bool isYielded(Value buffer) {
  return llvm::any_of(buffer.getUsers(), [](Operation *user) {
    return user->hasTrait<OpTrait::IsTerminator>() ||
           llvm::any_of(user->getResults(), [](Value result) {
             return isa<MemRefType>(result.getType()) && isYielded(result);
           });
  });
}

/// Builds the number of cache lines that `alloc` takes.
static FailureOr<Value> buildLineCount(OpBuilder &b, Recomputation &sizes,
                                       memref::AllocOp alloc) {
  // All iterations share one buffer, so none can hand it to the next.
  if (alloc->getParentOfType<LoopLikeOpInterface>() && isYielded(alloc))
    return alloc.emitOpError("is not supported where a loop yields its result");
  FailureOr<Extent> bytes = sizes.getBytes(alloc);
  if (failed(bytes))
    return failure();
  // An exact quotient stays a product, and so shares memory with similar ones.
  Location loc = alloc.getLoc();
  if (std::optional<Extent> lines = bytes->divide(kBufferAlignment))
    return lines->buildValue(b, loc);
  Value unrounded = bytes->buildValue(b, loc);
  return b.createOrFold<arith::CeilDivSIOp>(
      loc, unrounded, Extent(kBufferAlignment).buildValue(b, loc));
}

static bool isGeneric(func::FuncOp kernel) {
  ScheduleAttr schedule = getIngotDialect(kernel.getContext())
                              .getKernelAttrHelper()
                              .getAttr(kernel);
  return schedule && schedule.getKind() == KernelKind::Generic;
}

static bool mayRunInParallel(DispatchOp dispatch) {
  if (!dispatch.getTasks())
    return false;
  std::optional<int64_t> tasks = getConstantIntValue(dispatch.getTasks());
  return !tasks || std::cmp_greater_equal(*tasks, dispatch.getMinParallel());
}

static LogicalResult hoistScratch(func::FuncOp host, func::FuncOp kernel,
                                  ArrayRef<DispatchOp> dispatches) {
  SmallVector<memref::AllocOp> allocs;
  kernel.walk([&](memref::AllocOp alloc) { allocs.push_back(alloc); });
  if (allocs.empty())
    return success();
  kernel.walk([](memref::DeallocOp dealloc) { dealloc.erase(); });

  Location loc = kernel.getLoc();
  auto b = OpBuilder::atBlockBegin(&kernel.front());
  Recomputation atEntry(b);
  atEntry.map(kernel.getArguments(), kernel.getArguments());
  Value line = arith::ConstantIndexOp::create(b, loc, kBufferAlignment);
  Value lines = arith::ConstantIndexOp::create(b, loc, 0);
  SmallVector<Value> offsets;
  for (memref::AllocOp alloc : allocs) {
    FailureOr<Value> count = buildLineCount(b, atEntry, alloc);
    if (failed(count))
      return failure();
    // A negative size in the model's own code must not shrink its neighbours.
    if (allocs.size() > 1 && isGeneric(kernel))
      count = b.createOrFold<arith::MaxSIOp>(loc, *count,
                                             Extent(0).buildValue(b, loc));
    offsets.push_back(b.createOrFold<arith::MulIOp>(loc, lines, line));
    lines = b.createOrFold<arith::AddIOp>(loc, lines, *count);
  }
  Value sliceBytes = b.createOrFold<arith::MulIOp>(loc, lines, line);
  if (llvm::any_of(dispatches, mayRunInParallel)) {
    Value slice =
        arith::MulIOp::create(b, loc, kernel.getArguments().back(), sliceBytes);
    for (Value &offset : offsets)
      offset = b.createOrFold<arith::AddIOp>(loc, slice, offset);
  }

  Value scratch =
      addDestination(kernel, dispatches, getBytesType(b.getContext()));
  for (auto [alloc, offset] : llvm::zip_equal(allocs, offsets)) {
    b.setInsertionPoint(alloc);
    Value view =
        memref::ViewOp::create(b, alloc.getLoc(), alloc.getType(), scratch,
                               offset, alloc.getDynamicSizes());
    alloc.replaceAllUsesWith(view);
    alloc.erase();
  }

  for (DispatchOp dispatch : dispatches) {
    b.setInsertionPoint(dispatch);
    Recomputation atDispatch(b);
    atDispatch.map(kernel.getArguments(), dispatch.getInputs());
    Value bytes = atDispatch.get(sliceBytes);
    if (!bytes)
      return emitError(loc,
                       "expected scratch whose size is the same for all tasks");
    if (mayRunInParallel(dispatch))
      bytes = arith::MulIOp::create(
          b, loc, getOrAppendArgument(host, Role::Workers, b.getIndexType()),
          bytes);
    OpFoldResult size = getAsOpFoldResult(bytes);
    Value buffer = memref::AllocOp::create(b, dispatch.getLoc(), ArrayRef(size),
                                           b.getI8Type());
    dispatch.getOutputsMutable().append(buffer);
  }
  return success();
}

namespace {
struct HoistScratch : ingot::impl::HoistScratchPassBase<HoistScratch> {
  void runOnOperation() override {
    FailureOr<HostProgram> program = HostProgram::of(getOperation());
    if (failed(program))
      return signalPassFailure();
    for (auto &[kernel, dispatches] : program->kernels)
      if (failed(hoistScratch(program->host, kernel, dispatches)))
        return signalPassFailure();
  }
};
} // namespace
