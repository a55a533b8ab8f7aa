//===- StagedTile.cpp - A tile on its way to shared memory ----------------===//

#include "StagedTile.h"

#include "ingot/Dialect/Weights.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace mlir;
using namespace mlir::ingot;

/// An operand that is contiguous along the tile's other side is read in strips
/// of this many rows. That fills a sector of 32 bytes, and the strip's padded
/// rows start in different banks.
static constexpr int64_t kTransposedStripRows = 8;

StagedTile::StagedTile(BlockBuilder &b, const Nest &nest, const Access &access,
                       Side rows, Side columns, Value buffer, int64_t pitch)
    : b(b), nest(nest), access(access), rows(rows), columns(columns),
      buffer(buffer), pitch(pitch) {
  if (access.strides[columns.loop] != 1)
    return;
  lanes = std::gcd(columns.size,
                   kGpuAccessBytes /
                       getElementBytes(getElementTypeOrSelf(access.source)));
  if (std::optional<int64_t> stride = access.strides[rows.loop].getStatic())
    lanes = std::gcd(lanes, *stride);
}

SmallVector<StagedTile::Place> StagedTile::getPlaces() const {
  int64_t perRow = columns.size / lanes;
  int64_t strip = access.strides[rows.loop] == 1
                      ? std::gcd(rows.size, kTransposedStripRows)
                      : 1;
  int64_t runs = rows.size * perRow;
  int64_t perStrip = strip * perRow;
  auto getRow = [&](const Index &run) {
    return run / perStrip * strip + run % strip;
  };
  auto getColumn = [&](const Index &run) {
    return run / strip % perRow * lanes;
  };
  // If one number divides the other, a thread's runs are a constant apart.
  bool isRegular =
      std::max(perStrip, b.getThreads()) % std::min(perStrip, b.getThreads()) ==
      0;
  Index thread = b.getThread();
  SmallVector<Place> places;
  for (int64_t first = 0; first < runs; first += b.getThreads()) {
    Index skip = isRegular ? first : 0;
    Index run = thread + first - skip;
    Index row = getRow(run) + getRow(skip);
    Index column = getColumn(run) + getColumn(skip);
    places.push_back({row, column, b.isLess(thread + first, runs)});
  }
  return places;
}

Scalars StagedTile::fetch(ArrayRef<Index> origin) const {
  Indices ends = b.getSizes(nest, {rows.loop, columns.loop});
  auto type = VectorType::get(lanes, getElementTypeOrSelf(access.source));
  Scalars share;
  for (const Place &place : getPlaces()) {
    Run run{Indices(origin), columns.loop, lanes, {}, {}};
    Index row = run.at[rows.loop] = origin[rows.loop] + place.row;
    Index column = run.at[columns.loop] = origin[columns.loop] + place.column;
    Value guard = b.both(place.guard, b.isLess(row, ends[0]));
    guard = b.both(guard, b.isLess(column, ends[1]));
    if (ends[1].getMultiple() % lanes != 0)
      run.left = ends[1] - column;
    // To take narrow elements apart here would be to wait for them.
    share.append(b.choose(
        guard,
        [&]() -> Scalars {
          return {vector::FromElementsOp::create(b, type, b.load(access, run))};
        },
        [&]() -> Scalars {
          return {arith::ConstantOp::create(b, b.getZeroAttr(type))};
        }));
  }
  return share;
}

void StagedTile::deposit(ValueRange share) const {
  SmallVector<Place> places = getPlaces();
  for (size_t index : llvm::seq(places.size())) {
    const Place &place = places[index];
    Scalars elements;
    for (int64_t lane : llvm::seq(lanes))
      elements.push_back(
          b.convertFloat(vector::ExtractOp::create(b, share[index], lane),
                         getElementTypeOrSelf(buffer)));
    b.addIf(place.guard, [&] {
      b.storeAt(buffer, place.row * pitch + place.column, elements);
    });
  }
}
