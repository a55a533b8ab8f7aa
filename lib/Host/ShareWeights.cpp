//===- ShareWeights.cpp - One section of weights for a fleet --------------===//

#include "HostModule.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Host/CallMemory.h"
#include "ingot/Host/Passes.h"
#include "ingot/Target/Fleet.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_SHAREWEIGHTSPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// The weights of several levels, each once, in the order of their first use.
struct SharedWeights {
  /// Adds the weights of `level`, and lets it read them from here.
  LogicalResult add(ModuleOp level);

  llvm::MapVector<Attribute, int64_t> offsets;
  int64_t bytes = 0;
  /// What the levels would store each on its own.
  int64_t unsharedBytes = 0;
};
} // namespace

LogicalResult SharedWeights::add(ModuleOp level) {
  FailureOr<func::FuncOp> host = findFunction(level, kHostName);
  if (failed(host))
    return failure();
  ArrayAttr weights =
      getIngotDialect(level.getContext()).getWeightsAttrHelper().getAttr(level);
  if (!weights || !llvm::all_of(weights, llvm::IsaPred<WeightAttr>))
    return emitError(level.getLoc(),
                     "expected a level with #ingot.weight in 'ingot.weights'");

  DenseMap<int64_t, int64_t> moves;
  int64_t ownBytes = 0;
  for (WeightAttr weight : weights.getAsRange<WeightAttr>()) {
    auto size = static_cast<int64_t>(
        llvm::alignTo<kBufferAlignment>(getPackedBytes(weight)));
    auto [entry, isNew] = offsets.try_emplace(weight, bytes);
    bytes += isNew ? size : 0;
    // An empty weight gives way to the next, which has the same offset.
    moves[ownBytes] = entry->second;
    ownBytes += size;
  }
  unsharedBytes += ownBytes;

  Value section = findArgument(*host, Role::Weights);
  if (!section)
    return success();
  for (Operation *user : section.getUsers()) {
    auto view = dyn_cast<memref::ViewOp>(user);
    std::optional<int64_t> offset =
        view ? getConstantIntValue(view.getByteShift()) : std::nullopt;
    if (!offset || !moves.contains(*offset))
      return user->emitOpError("uses the weights, and is no view of one");
    OpBuilder b(view);
    view.getByteShiftMutable().set(
        arith::ConstantIndexOp::create(b, view.getLoc(), moves.at(*offset)));
  }
  return success();
}

namespace {
struct ShareWeights : ingot::impl::ShareWeightsPassBase<ShareWeights> {
  void runOnOperation() override {
    FailureOr<SmallVector<ModuleOp>> levels = findLevels(getOperation());
    if (failed(levels))
      return signalPassFailure();
    SharedWeights shared;
    for (ModuleOp level : *levels)
      if (failed(shared.add(level)))
        return signalPassFailure();

    auto all = ArrayAttr::get(
        &getContext(), llvm::to_vector(llvm::make_first_range(shared.offsets)));
    for (ModuleOp level : *levels) {
      getIngotDialect(&getContext()).getWeightsAttrHelper().setAttr(level, all);
      recordStatistic(level, kSharedWeightBytes,
                      shared.unsharedBytes - shared.bytes);
    }
  }
};
} // namespace
