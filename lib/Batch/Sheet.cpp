//===- Sheet.cpp - A job as rows and columns ------------------------------===//

#include "Sheet.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::batch;

/// The lanes that any vector unit has, for most types.
static constexpr int64_t kUsualLanes = 4;

/// The cycles that start a row, besides one for each stream.
static constexpr int64_t kRowCycles = 4;

/// Reading a word of the table costs about a cycle, and a word that is read
/// only once also takes its turn in the caches.
static constexpr int64_t kWordsPerCycle = 2;

Sequence Sequence::of(ArrayRef<int64_t> values) {
  Sequence sequence{values.front(),
                    values.size() > 1 ? values[1] - values[0] : 0};
  if (llvm::all_of(llvm::seq<int64_t>(std::ssize(values)),
                   [&](int64_t i) { return sequence[i] == values[i]; }))
    return sequence;
  sequence.stride = 0;
  for (int64_t value : values)
    sequence.list.push_back(value - sequence.first);
  return sequence;
}

Sequence Sequence::slice(int64_t begin, int64_t count) const {
  if (list.empty())
    return {(*this)[begin], stride};
  Sequence part = of(ArrayRef(list).slice(begin, count));
  part.first += first;
  return part;
}

static int64_t countIterations(const Job &job, ArrayRef<int64_t> loops) {
  int64_t count = 1;
  for (int64_t loop : loops)
    count *= job.extents[loop];
  return count;
}

/// Returns the stride of `stream` along `loops`, innermost first, if it has
/// one.
static std::optional<int64_t> getStride(const Job &job, const Stream &stream,
                                        ArrayRef<int64_t> loops) {
  int64_t stride = loops.empty() ? 0 : stream.strides[loops.front()];
  int64_t expected = stride;
  for (int64_t loop : loops) {
    if (stream.strides[loop] != expected)
      return std::nullopt;
    expected *= job.extents[loop];
  }
  return stride;
}

static Sequence getOffsets(const Job &job, const Stream &stream,
                           ArrayRef<int64_t> loops) {
  if (std::optional<int64_t> stride = getStride(job, stream, loops))
    return {0, *stride};
  Sequence sequence;
  sequence.list.resize(countIterations(job, loops));
  int64_t inner = 1;
  for (int64_t loop : loops) {
    for (int64_t i : llvm::seq(inner, inner * job.extents[loop]))
      sequence.list[i] = sequence.list[i - inner] + stream.strides[loop];
    inner *= job.extents[loop];
  }
  return sequence;
}

/// Returns the cycles of one row of `stream`.
static int64_t estimateRow(const Stream &stream, int64_t columns,
                           bool isRegular) {
  int64_t accesses = isRegular && columns >= kUsualLanes
                         ? llvm::divideCeilSigned(columns, kUsualLanes)
                         : columns;
  return 1 + accesses * std::ssize(stream.origins);
}

/// Returns the cycles of `job` if the first `inner` of `loops` are its columns.
static int64_t estimateLayout(const Job &job, ArrayRef<int64_t> loops,
                              size_t inner) {
  int64_t columns = countIterations(job, loops.take_front(inner));
  int64_t rows = countIterations(job, loops.drop_front(inner));
  int64_t cycles = kRowCycles;
  int64_t words = 0;
  for (const Stream &stream : job.streams) {
    std::optional<int64_t> stride =
        getStride(job, stream, loops.take_front(inner));
    cycles += estimateRow(stream, columns, stride == 0 || stride == 1);
    words += stride ? 0 : columns;
    words += getStride(job, stream, loops.drop_front(inner)) ? 0 : rows;
  }
  return rows * cycles + words / kWordsPerCycle;
}

Sheet Sheet::of(const Job &job) {
  SmallVector<int64_t> moving =
      llvm::filter_to_vector(llvm::seq<int64_t>(std::ssize(job.extents)),
                             [&](int64_t l) { return job.extents[l] != 1; });

  // Each stream proposes the order in which it lies in memory. So the terms of
  // a sum of transposed blocks are read as they lie, and one store transposes.
  SmallVector<SmallVector<int64_t>> orders;
  for (const Stream &stream : job.streams) {
    SmallVector<int64_t> order = moving;
    auto getRank = [&](int64_t loop) {
      return std::tuple(stream.strides[loop] == 0,
                        std::abs(stream.strides[loop]),
                        std::abs(job.streams.front().strides[loop]));
    };
    llvm::sort(order, [&](int64_t lhs, int64_t rhs) {
      return getRank(lhs) < getRank(rhs);
    });
    if (!llvm::is_contained(orders, order))
      orders.push_back(std::move(order));
  }

  ArrayRef<int64_t> columns;
  ArrayRef<int64_t> rows;
  int64_t best = std::numeric_limits<int64_t>::max();
  for (ArrayRef<int64_t> order : orders) {
    for (size_t inner : llvm::seq_inclusive<size_t>(0, order.size())) {
      int64_t cycles = estimateLayout(job, order, inner);
      if (cycles >= best)
        continue;
      best = cycles;
      columns = order.take_front(inner);
      rows = order.drop_front(inner);
    }
  }

  Sheet sheet{&job, countIterations(job, rows), countIterations(job, columns)};
  for (const Stream &stream : job.streams)
    sheet.tracks.push_back(
        {getOffsets(job, stream, rows), getOffsets(job, stream, columns)});
  return sheet;
}

Sheet Sheet::sliceRows(int64_t begin, int64_t count) const {
  Sheet part{job, count, columns};
  for (const Track &track : tracks)
    part.tracks.push_back({track.rows.slice(begin, count), track.columns});
  return part;
}

Sheet Sheet::sliceColumns(int64_t begin, int64_t count) const {
  Sheet part{job, rows, count};
  for (const Track &track : tracks)
    part.tracks.push_back({track.rows, track.columns.slice(begin, count)});
  return part;
}

int64_t Sheet::estimateCycles() const {
  int64_t cycles =
      kRowCycles + std::ssize(job->code) * columns / kUsualLanes / 2;
  for (auto [stream, track] : llvm::zip_equal(job->streams, tracks))
    cycles += estimateRow(stream, columns, track.columns.isRegular());
  return rows * cycles;
}
