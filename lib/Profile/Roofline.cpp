//===- Roofline.cpp - What this machine can do at best --------------------===//

#include "ingot/Profile/Roofline.h"

#include <algorithm>
#include <array>
#include <barrier>
#include <bit>
#include <chrono>
#include <thread>

using namespace mlir::ingot;

/// Two multiply-add units with a latency of up to five cycles need ten
/// independent chains, and twelve still fit AVX2's sixteen registers.
static constexpr int kChains = 12;
static constexpr int kSteps = 500'000;
static constexpr int kTrials = 9;

/// From a part of L1 to more than any L3 holds.
static constexpr size_t kLeastBytes = 16 << 10;
static constexpr size_t kMostBytes = 256 << 20;
/// A trial reads at least this much, which takes long enough to time.
static constexpr size_t kBytesInTrial = 32 << 20;

using Narrow = float __attribute__((vector_size(32)));
using Wide = float __attribute__((vector_size(64)));

/// Makes the compiler compute `vectors`, and forget what they hold.
template <typename Vectors>
[[gnu::always_inline]] static inline void keep(Vectors &vectors) {
  asm volatile("" : "+m"(vectors));
}

template <typename Vector>
[[gnu::always_inline]] static inline void multiplyAdd() {
  std::array<Vector, kChains + 1> values{};
  keep(values);
  for (int step = 0; step < kSteps; ++step)
#pragma GCC unroll 12
    for (int chain = 0; chain < kChains; ++chain)
      values[chain] += values[chain] * values[kChains];
  keep(values);
}

template <typename Vector>
[[gnu::always_inline]] static inline void readLines(const float *data,
                                                    size_t bytes) {
  const volatile auto *vectors = reinterpret_cast<const Vector *>(data);
#pragma GCC unroll 8
  for (size_t index = 0; index < bytes / sizeof(Vector); ++index)
    static_cast<void>(Vector(vectors[index]));
}

[[gnu::target("avx2,fma")]] static void multiplyAddNarrow() {
  multiplyAdd<Narrow>();
}
[[gnu::target("avx512f")]] static void multiplyAddWide() {
  multiplyAdd<Wide>();
}
[[gnu::target("avx2")]] static void readNarrow(const float *data, size_t size) {
  readLines<Narrow>(data, size);
}
[[gnu::target("avx512f")]] static void readWide(const float *data,
                                                size_t size) {
  readLines<Wide>(data, size);
}

/// Returns the least seconds in which `threads` threads each do `work` at once.
static double timeTogether(int32_t threads,
                           llvm::function_ref<void(int32_t)> work) {
  using Clock = std::chrono::steady_clock;
  std::vector<Clock::time_point> marks;
  marks.reserve(kTrials + 1);
  std::barrier turn(threads, [&]() noexcept { marks.push_back(Clock::now()); });
  {
    std::vector<std::jthread> workers;
    workers.reserve(threads);
    for (int32_t worker = 0; worker < threads; ++worker)
      workers.emplace_back([&, worker] {
        turn.arrive_and_wait();
        for (int trial = 0; trial < kTrials; ++trial) {
          work(worker);
          turn.arrive_and_wait();
        }
      });
  }
  Clock::duration least = Clock::duration::max();
  for (int trial = 0; trial < kTrials; ++trial)
    least = std::min(least, marks[trial + 1] - marks[trial]);
  return std::chrono::duration<double>(least).count();
}

Roofline::Roofline(int32_t threads, int64_t vectorBytes)
    : threads(threads), isWide(vectorBytes == sizeof(Wide)) {
  double lanes = static_cast<double>(vectorBytes) / sizeof(float);
  peak = 2 * lanes * kChains * kSteps * threads /
         timeTogether(threads, [&](int32_t) {
           (isWide ? multiplyAddWide : multiplyAddNarrow)();
         });
}

double Roofline::getBandwidth(double bytes) {
  // Rounding down can only raise the roof.
  size_t share = std::bit_floor(
      std::clamp(static_cast<size_t>(bytes) / threads, kLeastBytes,
                 std::max(kLeastBytes, kMostBytes / threads)));
  auto [known, isNew] = bandwidths.try_emplace(share);
  if (!isNew)
    return known->second;

  struct alignas(Wide) Line {
    std::array<float, sizeof(Wide) / sizeof(float)> elements;
  };
  size_t lines = share / sizeof(Line);
  std::vector<Line> memory(lines * threads);
  size_t turns = std::max<size_t>(kBytesInTrial / share, 1);
  double seconds = timeTogether(threads, [&](int32_t worker) {
    for (size_t turn = 0; turn < turns; ++turn)
      (isWide ? readWide : readNarrow)(memory[worker * lines].elements.data(),
                                       share);
  });
  known->second = static_cast<double>(share * turns * threads) / seconds;
  return known->second;
}

double Roofline::getSeconds(const Work &work, double modelBytes) {
  return std::max(work.operations / peak,
                  (work.weightBytes / getBandwidth(modelBytes)) +
                      (work.otherBytes / getBandwidth(work.otherBytes)));
}
