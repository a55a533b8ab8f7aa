//===- ScalableTile.cpp - Register tiles of scalable vectors --------------===//
//
// Such a tile is some rows by one vector, and the choice is how many registers
// to join into that vector. Most cores spend as long on an instruction as its
// group has registers, however few of the lanes are active. So a large group
// saves instructions but not time, and loses where the columns do not fill it.
//
//===----------------------------------------------------------------------===//

#include "RegisterTile.h"

#include <limits>

using namespace mlir;
using namespace mlir::ingot;

/// The register lengths that a tile should do well on, in bits.
static constexpr int64_t kCommonVectorBits[] = {128, 256, 512};

/// A panel of f32 fills four registers of 1024 bits, the longest on any board.
static constexpr int64_t kMaxPanelWidth = 128;
static constexpr int64_t kMinPanelWidth = 32;

/// The zeros of a last panel may add this share to a weight.
static constexpr int64_t kColumnsPerPaddingColumn = 8;

/// Each row may need an address register, and a float register for its scalar.
static constexpr int64_t kMaxScalableRows = 12;

/// Two instructions issue in a cycle, and about half of them in the shadow of a
/// vector instruction.
static constexpr double kCyclesPerIssue = 0.25;

int64_t ingot::choosePanelWidth(const Extent &columns, int64_t lanes) {
  std::optional<int64_t> count = columns.getStatic();
  if (count && *count < 2 * kMaxPanelWidth)
    return llvm::alignTo(std::max<int64_t>(*count, 1), lanes);
  int64_t width = kMaxPanelWidth;
  while (count && width > kMinPanelWidth &&
         (static_cast<int64_t>(llvm::alignTo(*count, width)) - *count) *
                 kColumnsPerPaddingColumn >
             *count)
    width /= 2;
  return llvm::alignTo(width, lanes);
}

/// Returns the cycles of one step on `rows` vectors of `group` registers. An
/// in-order core hides no vector load, as the tile has no register to load
/// ahead into.
static double getScalableStepCycles(int64_t rows, int64_t group,
                                    const TileProblem &problem,
                                    const Target &target) {
  int64_t loads = problem.vectorOperands + (problem.tileOperands * rows);
  int64_t instructions = (rows * (1 + problem.rowOperands)) + (2 * loads);
  int64_t busy = std::max(rows * group / target.multiplyAddPorts,
                          target.multiplyAddLatency) +
                 (loads * group / target.loadPorts);
  return static_cast<double>(busy) +
         (kCyclesPerIssue * static_cast<double>(instructions));
}

/// Returns the mean, over the common register lengths that `target`
/// allows, of how many strips cover the columns.
static double countStrips(int64_t lanes, const TileProblem &problem,
                          const Target &target) {
  int64_t columns = std::max<int64_t>(problem.columns.estimate(), 1);
  int64_t width = choosePanelWidth(problem.columns, lanes);
  double sum = 0;
  for (int64_t bits : kCommonVectorBits) {
    int64_t length =
        lanes * std::max(bits, 8 * target.vectorBytes) / kVectorBlockBits;
    int64_t strips = (columns / width * llvm::divideCeil(width, length)) +
                     llvm::divideCeil(columns % width, length);
    sum += static_cast<double>(strips);
  }
  return sum / std::size(kCommonVectorBits);
}

RegisterTile ingot::chooseScalableTile(const TileProblem &problem,
                                       const Target &target) {
  int64_t maxRows =
      std::clamp<int64_t>(problem.rows.estimate(), 1, kMaxScalableRows);
  RegisterTile best{1, 1, kMinScalableLanes};
  double fewest = std::numeric_limits<double>::infinity();
  for (int64_t lanes = kMinScalableLanes; lanes <= problem.lanes; lanes *= 2) {
    int64_t group = problem.demand.getGroupSize(lanes);
    // LLVM moves a window's accumulators into the vectors that it has loaded,
    // and needs spare registers to move them back.
    int64_t mostRows =
        problem.tileOperands == 0
            ? maxRows
            : std::min(maxRows, target.vectorRegisters / 2 / group);
    double strips = countStrips(lanes, problem, target);
    for (int64_t rows = 1;
         rows <= mostRows &&
         problem.demand.fits(lanes, (rows - 1) * group, target);
         ++rows) {
      double cycles =
          strips * sumOverStripes(problem.rows, rows, [&](int64_t height) {
            return getScalableStepCycles(height, group, problem, target);
          });
      if (cycles < fewest) {
        fewest = cycles;
        best = {rows, 1, lanes};
      }
    }
  }
  best.vectors = choosePanelWidth(problem.columns, best.lanes) / best.lanes;
  return best;
}
