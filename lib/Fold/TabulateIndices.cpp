//===- TabulateIndices.cpp - Index arithmetic becomes tables --------------===//

#include "Tables.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Fold/Passes.h"
#include "ingot/Normalize/DeadOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_TABULATEINDICESPASS
#include "ingot/Fold/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// The most elements of a table at each attempt. The larger a table is, the
/// more cycles it must save for each, as it is the less likely to be in a
/// cache.
static constexpr double kLargeTable = 1 << 23;
static constexpr double kMediumTable = 1 << 16;
static constexpr double kSmallTable = 1 << 12;

/// The most that the tables of one op may add to the output.
static constexpr int64_t kMaxTableBytes = 4 << 20;

/// A kernel keeps a pointer for each table, so more would only spill.
static constexpr size_t kMaxTables = 64;

/// What a division, a math function or a look-up takes, where an add takes 1.
static constexpr int64_t kSlowOpCycles = 8;

static int64_t estimateIndexCycles(Operation *op) {
  // A kernel gets sums of scaled indices from its loop counters, and needs to
  // see them to find its contiguous runs.
  if (isa<linalg::IndexOp, arith::IndexCastOp, arith::ConstantOp, arith::AddIOp,
          arith::SubIOp, arith::MulIOp>(op))
    return 0;
  bool isSlow =
      isa<math::MathDialect>(op->getDialect()) ||
      isa<arith::DivFOp, arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp,
          arith::CeilDivSIOp, arith::RemFOp, arith::RemSIOp, arith::RemUIOp,
          CheckedIndexOp, tensor::ExtractOp>(op);
  return isSlow ? kSlowOpCycles : 1;
}

/// Returns, for each known scalar that depends on an index, the cycles of the
/// part of its code that varies along all of its loops. Code on weights alone
/// is left out: it may be there to keep them small.
static DenseMap<Value, int64_t> estimateSavings(linalg::GenericOp op,
                                                const IndexCode &code) {
  DenseMap<Value, int64_t> savings;
  for (Operation &scalarOp : op.getBody()->without_terminator()) {
    if (scalarOp.getNumResults() != 1)
      continue;
    Value scalar = scalarOp.getResult(0);
    std::optional<LoopSet> loops = code.getLoops(scalar);
    if (!loops || *loops == 0)
      continue;
    bool isIndexed = scalar.getType().isIndex();
    int64_t cycles = estimateIndexCycles(&scalarOp);
    for (Value operand : scalarOp.getOperands()) {
      isIndexed |= savings.contains(operand);
      if (code.getLoops(operand) == loops)
        cycles += savings.lookup(operand);
    }
    if (isIndexed)
      savings[scalar] = std::min(cycles, 2 * kSlowOpCycles);
  }
  return savings;
}

static bool isWorthATable(double elements, int64_t cycles, double iterations) {
  if (elements <= kSmallTable)
    return cycles >= 2;
  if (elements <= kMediumTable)
    return cycles >= kSlowOpCycles;
  return cycles > kSlowOpCycles && iterations >= 2 * elements;
}

/// Returns the last known scalars on each way to a result that are worth a
/// table of at most `maxElements`.
static SmallVector<Value>
chooseScalars(linalg::GenericOp op, const IndexCode &code, double maxElements) {
  DenseMap<Value, int64_t> savings = estimateSavings(op, code);
  double iterations = code.count(~LoopSet{0});
  DenseSet<Value> needed;
  SmallVector<Value> chosen;
  for (Operation &scalarOp : llvm::reverse(*op.getBody())) {
    if (scalarOp.getNumResults() == 1 &&
        savings.contains(scalarOp.getResult(0))) {
      Value scalar = scalarOp.getResult(0);
      if (!needed.contains(scalar))
        continue;
      double elements = code.count(code.getLoops(scalar).value_or(0));
      if (elements <= maxElements && chosen.size() < kMaxTables &&
          isWorthATable(elements, savings[scalar], iterations)) {
        chosen.push_back(scalar);
        continue;
      }
    }
    scalarOp.walk(
        [&](Operation *user) { needed.insert_range(user->getOperands()); });
  }
  return chosen;
}

/// Counts the leading axes of `table` that stay fixed within a register tile's
/// steps and lanes.
static size_t countRowAxes(linalg::GenericOp op, const Table &table) {
  AffineMap written = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  return llvm::count_if(table.loops, [&](int64_t loop) {
    return written.getNumResults() != 0 &&
           written.dropResult(written.getNumResults() - 1)
               .isFunctionOfDim(loop);
  });
}

/// Fails, and changes nothing, past the budget of time or of room.
static LogicalResult tabulate(linalg::GenericOp op, const IndexCode &code,
                              ArrayRef<Value> scalars) {
  std::optional<SmallVector<Table>> tables = code.evaluate(scalars);
  if (!tables)
    return failure();
  SmallVector<StoredTable, 0> stored;
  int64_t bytes = 0;
  for (Table &table : *tables) {
    size_t rowAxes = countRowAxes(op, table);
    bytes += stored.emplace_back(std::move(table), rowAxes).getBytes();
  }
  if (bytes > kMaxTableBytes)
    return failure();
  auto b = ImplicitLocOpBuilder::atBlockBegin(op.getLoc(), op.getBody());
  for (auto [scalar, table] : llvm::reverse(llvm::zip_equal(scalars, stored)))
    Value(scalar).replaceAllUsesWith(table.read(b, op));
  pruneGeneric(op);
  return success();
}

static void tabulateIndices(linalg::GenericOp op) {
  if (!IndexCode::suits(op))
    return;
  eraseDeadOps(op);
  IndexCode code(op);
  SmallVector<Value> tried;
  for (double maxElements : {kLargeTable, kMediumTable, kSmallTable}) {
    SmallVector<Value> scalars = chooseScalars(op, code, maxElements);
    if (scalars.empty() ||
        (scalars != tried && succeeded(tabulate(op, code, scalars))))
      return;
    tried = std::move(scalars);
  }
}

namespace {
struct TabulateIndicesPass
    : ingot::impl::TabulateIndicesPassBase<TabulateIndicesPass> {
  void runOnOperation() override {
    getOperation()->walk(tabulateIndices);
    eraseDeadOps(getOperation());
  }
};
} // namespace
