#include "Ptx/Block.h"

#include <algorithm>
#include <cfenv>
#include <immintrin.h>

namespace ptx {

static Mask firstLanes(uint64_t count) {
  return count >= 64 ? ~Mask{0} : (Mask{1} << count) - 1;
}

static Extent delinearize(uint64_t index, const Extent &extent) {
  return {static_cast<unsigned>(index % extent[0]),
          static_cast<unsigned>(index / extent[0] % extent[1]),
          static_cast<unsigned>(index / extent[0] / extent[1])};
}

Warp::Warp(Block &block, unsigned index)
    : block(block), index(index), lanes(block.launch.kernel->lanes),
      present(firstLanes(lanes) &
              firstLanes(volume(block.launch.block) - index * lanes)) {
  constexpr size_t cacheLine = 64;
  const Launch &launch = block.launch;
  storage.assign(size_t{launch.kernel->rows} * lanes * 4 + cacheLine, poison);
  file = storage.data() + -reinterpret_cast<size_t>(storage.data()) % cacheLine;
  for (auto [first, isWide, value] : launch.kernel->constants) {
    if (isWide)
      std::fill_n(row<uint64_t>(first), lanes, value);
    else
      std::fill_n(row(first), lanes, value);
  }
  for (unsigned lane = 0; lane < lanes; ++lane) {
    row(LaneRow)[lane] = lane;
    row(WarpRow)[lane] = index;
    Extent thread = delinearize(index * lanes + lane, launch.block);
    for (unsigned axis = 0; axis < 3; ++axis) {
      row(ThreadRow + axis)[lane] = thread[axis];
      row(BlockSizeRow + axis)[lane] = launch.block[axis];
      row(GridSizeRow + axis)[lane] = launch.grid[axis];
    }
  }
}

void Warp::start() {
  Extent place = delinearize(block.index, block.launch.grid);
  for (unsigned axis = 0; axis < 3; ++axis)
    std::fill_n(row(BlockRow + axis), lanes, place[axis]);
  paths = {{0, present, false}};
  live = present;
  copyQueues.clear();
}

Mask Warp::test(Row predicate) {
  Mask mask = 0;
  for (unsigned i = 0; i < lanes / 8; ++i) {
    __m256i signs = _mm256_slli_epi32(row<__m256i>(predicate)[i], 31);
    mask |= static_cast<Mask>(_mm256_movemask_ps(_mm256_castsi256_ps(signs)))
            << 8 * i;
  }
  return mask;
}

void Warp::park(Path path) {
  if (!path.lanes)
    return;
  auto place = std::ranges::lower_bound(paths, path.next, {}, &Path::next);
  if (place != paths.end() && place->next == path.next)
    *place = {path.next, place->lanes | path.lanes, false};
  else
    paths.insert(place, path);
}

Mask Warp::findMembers(const Step &step, Mask active) {
  // PTX has no mask for 64 lanes.
  if (step.members == NoRow || lanes == 64)
    return present;
  Mask members = 0;
  forEachLane(active, [&](unsigned lane) {
    uint32_t named = row(step.members)[lane];
    if (!(named >> lane & 1))
      fail(step, lane, Fault::Divergence,
           "divergent warp instruction: its mask omits a thread that runs it");
    members |= named;
  });
  return members & present;
}

void Warp::failToMeet(const Step &step, Mask arrived) {
  unsigned absent = std::countr_zero(findMembers(step, arrived) & ~arrived);
  fail(step, absent, Fault::Divergence, "divergent ",
       step.flow == Flow::Barrier ? "barrier" : "warp instruction",
       live >> absent & 1 ? ": a thread does not reach it"
                          : ": a thread has exited");
}

/// Runs `path` until it splits, waits, ends, or meets the next one at `stop`.
const Step *Warp::follow(Path path, size_t stop) {
  const Step *steps = block.launch.kernel->steps.data();
  Counts &counts = block.counts;
  for (size_t next = path.next; next != stop;) {
    const Step &step = steps[next++];
    ++counts.instructions;
    Mask active = path.lanes;
    if (step.guard != NoRow)
      active &= step.isGuardNegated ? ~test(step.guard) : test(step.guard);
    if (!active)
      continue;

    if (step.flow == Flow::Next) [[likely]] {
      counts.multiplyAdds += step.multiplyAdds * std::popcount(active);
      step.run(*this, step, active);
    } else if (step.flow == Flow::Branch && active == live) {
      next = step.immediate;
    } else if (step.flow == Flow::Branch || step.flow == Flow::Exit) {
      if (step.flow == Flow::Branch)
        park({static_cast<size_t>(step.immediate), active, false});
      else
        live &= ~active;
      park({next, path.lanes & ~active, false});
      return nullptr;
    } else if (Mask absent = findMembers(step, active) & ~active) {
      if (absent & path.lanes)
        failToMeet(step, active);
      park({next - 1, path.lanes, true});
      return nullptr;
    } else if (step.flow == Flow::Barrier) {
      park({next, path.lanes, false});
      return &step;
    } else {
      step.run(*this, step, active);
    }
  }
  park({stop, path.lanes, false});
  return nullptr;
}

const Step *Warp::resume() {
  const std::vector<Step> &steps = block.launch.kernel->steps;
  while (!paths.empty()) {
    auto ready = std::ranges::find(paths, false, &Path::isWaiting);
    if (ready == paths.end())
      failToMeet(steps[paths.front().next], paths.front().lanes);
    Path path = *ready;
    auto later = paths.erase(ready);
    if (const Step *barrier =
            follow(path, later == paths.end() ? steps.size() : later->next))
      return barrier;
  }
  return nullptr;
}

static void runBlock(Block &block, std::deque<Warp> &warps) {
  std::ranges::fill(block.shared, poison);
  std::ranges::fill(block.local, poison);
  for (Warp &warp : warps)
    warp.start();
  for (;; ++block.counts.barriers) {
    block.races.passBarrier();
    const Step *barrier = warps.front().resume();
    for (size_t i = 1; i < warps.size(); ++i)
      if (const Step *other = warps[i].resume(); other != barrier)
        warps[barrier ? i : 0].fail(
            barrier ? *barrier : *other, 0, Fault::Divergence,
            "divergent barrier: a warp does not reach it");
    if (!barrier)
      return;
  }
}

namespace {
/// The calling program may round otherwise, or flush subnormals to zero.
struct DefaultArithmetic {
  DefaultArithmetic() {
    std::fegetenv(&saved);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultArithmetic() { std::fesetenv(&saved); }
  std::fenv_t saved;
};
} // namespace

Counts execute(const Launch &launch, const Memory &memory) {
  DefaultArithmetic arithmetic;
  const Kernel &kernel = *launch.kernel;
  uint64_t threads = volume(launch.block), blocks = volume(launch.grid);
  Block block{launch,
              memory,
              launch.parameters,
              std::vector<uint8_t>(kernel.shared.bytes),
              std::vector<uint8_t>(kernel.local.bytes * threads),
              Races(kernel.shared.bytes)};
  std::deque<Warp> warps;
  for (unsigned i = 0; i * kernel.lanes < threads; ++i) {
    if (launch.isReversed)
      warps.emplace_front(block, i);
    else
      warps.emplace_back(block, i);
  }
  for (uint64_t i = 0; i < blocks; ++i) {
    block.index = launch.isReversed ? blocks - 1 - i : i;
    runBlock(block, warps);
  }
  return block.counts;
}

} // namespace ptx
