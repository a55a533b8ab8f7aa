//===- RegisterTile.cpp - The cost model of register tiles ----------------===//

#include "RegisterTile.h"

using namespace mlir;
using namespace mlir::ingot;

/// Each row of a tile may need an address register, and x86 has few more free.
static constexpr int64_t kMaxRows = 12;

/// Four vectors reuse each broadcast well enough. Only a tile that is short of
/// rows needs more, to fill the pipeline.
static constexpr int64_t kMaxVectors = 4;

/// With exactly as many accumulators as the pipeline is deep, any late load
/// stalls it, so a step takes a little longer than the latency.
static constexpr double kLatencyMargin = 1.1;

/// A load that is off the critical path still takes a slot. A broadcast reads a
/// part of a line that is in L1, while a whole vector streams in from L2.
static constexpr double kCyclesPerHiddenBroadcast = 0.05;
static constexpr double kCyclesPerHiddenVector = 0.2;

/// Rows that are a power of two apart share a set of L1, so those beyond its
/// ways may evict each other.
static constexpr int64_t kL1Ways = 8;
static constexpr double kCyclesPerExcessRow = 0.2;

/// A tile that cannot share panels with another level must be this much faster,
/// which is beyond the error of this model.
static constexpr double kWorthASecondCopy = 1.03;

/// The same for dynamic rows. Their number is a guess, and so is what is left
/// over for each height of tile.
static constexpr double kWorthItAtAGuess = 1.08;

/// Returns the cycles that one step of the reduction takes on `tile`.
static double getStepCycles(RegisterTile tile, const TileProblem &problem,
                            const Target &target) {
  if (tile.rows == 0 || tile.vectors == 0)
    return 0;
  auto multiplyAdds = static_cast<double>(tile.rows * tile.vectors);
  auto broadcasts = static_cast<double>(problem.rowOperands * tile.rows);
  auto vectors = static_cast<double>(
      (problem.vectorOperands + (problem.tileOperands * tile.rows)) *
      tile.vectors);
  return std::max({multiplyAdds / target.multiplyAddPorts,
                   (broadcasts + vectors) / target.loadPorts,
                   kLatencyMargin * target.multiplyAddLatency}) +
         (kCyclesPerHiddenBroadcast * broadcasts) +
         (kCyclesPerHiddenVector * vectors) +
         (kCyclesPerExcessRow *
          static_cast<double>(std::max<int64_t>(tile.rows - kL1Ways, 0)));
}

double ingot::sumOverStripes(const Extent &rows, int64_t height,
                             function_ref<double(int64_t)> getStripeCycles) {
  // A dynamic batch is most often 1, which leaves the static factor.
  int64_t left = rows.getFactor() > 1 ? rows.getFactor() : rows.estimate();
  double cycles = 0;
  // Rows that are left over take one tile if their number is static, and
  // otherwise tiles of halving heights.
  for (; left > 0; height = rows.isStatic() ? left : height / 2) {
    int64_t stripes = left / height;
    cycles += static_cast<double>(stripes) * getStripeCycles(height);
    left %= height;
  }
  return cycles;
}

/// Returns the cycles that one step takes over all the tiles of `problem`.
static double getCycles(RegisterTile tile, const TileProblem &problem,
                        const Target &target) {
  int64_t vectors = llvm::divideCeil(problem.columns.estimate(), problem.lanes);
  if (problem.padsColumns)
    vectors = llvm::alignTo(vectors, tile.vectors);
  auto getStripeCycles = [&](int64_t rows) {
    int64_t wholeTiles = vectors / tile.vectors;
    return (wholeTiles * getStepCycles({rows, tile.vectors}, problem, target)) +
           getStepCycles({rows, vectors % tile.vectors}, problem, target);
  };
  return sumOverStripes(problem.rows, tile.rows, getStripeCycles);
}

static bool fitsInRegisters(RegisterTile tile, const TileProblem &problem,
                            const Target &target) {
  int64_t accumulators = tile.rows * tile.vectors;
  // Scalar integers share their registers with addresses and counters.
  bool isScalarInteger = target.isRISCV() && problem.demand.floatBits == 0;
  int64_t registers = target.vectorRegisters / (isScalarInteger ? 2 : 1);
  // A window keeps the inputs that neighbouring rows share, and a few taps.
  if (problem.tileOperands != 0)
    return accumulators <= registers / 2;
  // The vectors stay in registers while each row's broadcast passes through.
  return accumulators + (tile.rows > 1 ? tile.vectors : 1) + 1 <= registers;
}

RegisterTile ingot::chooseRegisterTile(const TileProblem &problem,
                                       const Target &target) {
  if (target.scalable && problem.lanes > 1)
    return chooseScalableTile(problem, target);
  int64_t maxRows = std::clamp<int64_t>(problem.rows.estimate(), 1, kMaxRows);
  int64_t pipeline = target.multiplyAddPorts * target.multiplyAddLatency;
  int64_t maxVectors = std::min<int64_t>(
      llvm::divideCeil(problem.columns.estimate(), problem.lanes),
      std::max(kMaxVectors, pipeline / maxRows));

  RegisterTile best;
  double fewest = std::numeric_limits<double>::infinity();
  for (int64_t vectors = 1; vectors <= maxVectors; ++vectors) {
    for (int64_t rows = 1;
         rows <= maxRows && fitsInRegisters({rows, vectors}, problem, target);
         ++rows) {
      double cycles = getCycles({rows, vectors}, problem, target);
      if (target.sharedPanelWidth != 0 &&
          vectors * problem.lanes % target.sharedPanelWidth != 0)
        cycles *=
            problem.rows.isStatic() ? kWorthASecondCopy : kWorthItAtAGuess;
      if (cycles < fewest) {
        fewest = cycles;
        best = {rows, vectors};
      }
    }
  }
  best.lanes = problem.lanes;
  return best;
}
