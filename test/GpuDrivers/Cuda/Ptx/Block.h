// Runs a kernel: one block at a time, and each warp of it from one barrier to
// the next.

#ifndef INGOT_TEST_PTX_BLOCK_H
#define INGOT_TEST_PTX_BLOCK_H

#include "Ptx/Counts.h"
#include "Ptx/Fault.h"
#include "Ptx/Kernel.h"
#include "Ptx/Memory.h"
#include "Ptx/Races.h"

#include <bit>
#include <deque>

namespace ptx {

using Extent = std::array<unsigned, 3>;

inline uint64_t volume(const Extent &extent) {
  return uint64_t{extent[0]} * extent[1] * extent[2];
}

struct Launch {
  const Kernel *kernel;
  Extent grid, block;
  /// Laid out as `kernel->parameters` says.
  std::vector<uint8_t> parameters;
  /// Runs the last block and the last warp first. No result may depend on it.
  bool isReversed = false;
};

/// Throws the first `Fault`.
Counts execute(const Launch &launch, const Memory &memory);

/// What the warps of the running block share.
struct Block {
  const Launch &launch;
  const Memory &memory;
  std::vector<uint8_t> parameters, shared, local;
  Races races;
  Counts counts;
  uint64_t index = 0;
};

template <typename Body>
void forEachLane(Mask lanes, Body body) {
  for (; lanes; lanes &= lanes - 1)
    body(static_cast<unsigned>(std::countr_zero(lanes)));
}

class Warp {
public:
  /// A `cp.async` that has not been waited for.
  struct Copy {
    uint64_t address, group;
    unsigned size;
    std::array<uint8_t, 16> data;
  };
  struct CopyQueue {
    std::deque<Copy> copies;
    uint64_t groups = 0;
  };

  Warp(Block &block, unsigned index);

  /// Goes to the start of the kernel, in the block's current place.
  void start();
  /// Returns the barrier that the warp stops at, or null at the kernel's end.
  const Step *resume();

  template <typename T = uint32_t>
  T *row(Row first) {
    return reinterpret_cast<T *>(file + size_t{first} * lanes * 4);
  }
  /// Returns the lanes in which the predicate is true.
  Mask test(Row predicate);

  template <typename... Parts>
  [[noreturn]] void fail(const Step &step, unsigned lane, Fault::Kind kind,
                         const Parts &...parts) const {
    throw Fault(kind, concat(parts...), " (kernel ", block.launch.kernel->name,
                ", PTX line ", step.line, ", block ", block.index, ", thread ",
                index * lanes + lane, ")");
  }

  Block &block;
  const unsigned index, lanes;
  /// The lanes that the block's size gives a thread.
  const Mask present;
  /// One for each lane, once the warp has used `cp.async`.
  std::vector<CopyQueue> copyQueues;

private:
  /// Lanes that are at the same step. Running the earliest path first brings
  /// them together again after a branch.
  struct Path {
    size_t next;
    Mask lanes;
    bool isWaiting;
  };

  void park(Path path);
  const Step *follow(Path path, size_t stop);
  Mask findMembers(const Step &step, Mask active);
  [[noreturn]] void failToMeet(const Step &step, Mask arrived);

  std::vector<Path> paths;
  Mask live = 0;
  std::vector<uint8_t> storage;
  uint8_t *file;
};

} // namespace ptx

#endif // INGOT_TEST_PTX_BLOCK_H
