//===- Coverage.cpp - What later insertions leave visible -----------------===//

#include "Coverage.h"

#include "ingot/Dialect/StridedSpan.h"

using namespace mlir;
using namespace mlir::ingot::batch;

void Coverage::claim(int64_t position, int64_t count, int64_t column,
                     Ranges &free) {
  auto addFree = [&](int64_t begin, int64_t end) {
    if (begin >= end)
      return;
    if (free.empty() || free.back().second != begin - position + column)
      free.emplace_back(begin - position + column, 0);
    free.back().second = end - position + column;
  };
  int64_t begin = position;
  int64_t end = position + count;
  int64_t next = position;
  auto range = covered.upper_bound(position);
  if (range != covered.begin() && std::prev(range)->second >= position)
    --range;
  while (range != covered.end() && range->first <= position + count) {
    addFree(next, range->first);
    next = range->second;
    begin = std::min(begin, range->first);
    end = std::max(end, range->second);
    range = covered.erase(range);
  }
  addFree(next, position + count);
  covered.emplace_hint(range, begin, end);
}

bool Coverage::claimWhole(const Sheet &sheet) {
  const Stream &written = sheet.job->streams.front();
  auto [begin, last] = StridedSpan::of(written.origins.front().offset,
                                       sheet.job->extents, written.strides);
  int64_t end = last + 1;
  auto next = covered.lower_bound(end);
  if (end - begin != sheet.rows * sheet.columns ||
      (next != covered.begin() && std::prev(next)->second > begin))
    return false;
  Ranges free;
  claim(begin, end - begin, 0, free);
  return true;
}

void Coverage::add(const Sheet &sheet, SmallVectorImpl<Sheet> &visible) {
  if (claimWhole(sheet))
    return visible.push_back(sheet);
  const Track &track = sheet.tracks.front();
  int64_t origin = sheet.job->streams.front().origins.front().offset;
  int64_t run = track.columns.stride == 1 ? sheet.columns : 1;

  // Consecutive rows with the same free columns stay together.
  Ranges shared;
  int64_t firstRow = 0;
  for (int64_t row : llvm::seq_inclusive<int64_t>(0, sheet.rows)) {
    Ranges free;
    for (int64_t column = 0; row < sheet.rows && column < sheet.columns;
         column += run)
      claim(origin + track.rows[row] + track.columns[column], run, column,
            free);
    if (free == shared)
      continue;
    for (auto [begin, end] : shared)
      visible.push_back(sheet.sliceRows(firstRow, row - firstRow)
                            .sliceColumns(begin, end - begin));
    shared = std::move(free);
    firstRow = row;
  }
}
