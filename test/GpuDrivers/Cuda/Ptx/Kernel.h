// A kernel, decoded for execution. One PTX instruction becomes one or a few
// steps, each of which works on a whole warp.

#ifndef INGOT_TEST_PTX_KERNEL_H
#define INGOT_TEST_PTX_KERNEL_H

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace ptx {

/// A bit for each lane of a warp.
using Mask = uint64_t;

/// A register, as the index of its first row in the warp's file. A row has 32
/// bits for each lane, and a 64-bit register takes two. Narrower values are
/// extended as their type says, and a predicate is 0 or 1.
using Row = uint32_t;

/// The first rows. Those of an index or a size are followed by y and z.
enum FixedRow : Row {
  NoRow = 0,
  CarryRow = 1,
  LaneRow = 2,
  WarpRow = 3,
  ThreadRow = 4,
  BlockSizeRow = 7,
  BlockRow = 10,
  GridSizeRow = 13,
  FirstFreeRow = 16
};

enum class Space : uint8_t { Generic, Global, Shared, Local, Parameter };

enum class Flow : uint8_t {
  Next,
  Branch,
  Exit,
  /// Waits for the lanes that `members` names, or for all, and then runs.
  Collective,
  Barrier
};

class Warp;
struct Step;
using Handler = void (*)(Warp &, const Step &, Mask);

struct Step {
  Handler run = nullptr;
  Flow flow = Flow::Next;
  bool isGuardNegated = false;
  Space space = Space::Generic;
  /// How many registers an access moves.
  uint8_t count = 0;
  Row guard = NoRow;
  Row members = NoRow;
  /// Results, then operands. `mma` has the most.
  std::array<Row, 14> rows = {};
  /// For each lane.
  uint32_t multiplyAdds = 0;
  uint32_t line = 0;
  /// The target of a branch, or the constant part of an address.
  int64_t immediate = 0;
};

/// The variables of the shared, local or parameter space. Each has a window of
/// addresses to itself, so that an overrun of one never lands in the next.
struct Layout {
  struct Region {
    uint64_t address, bytes;
    /// Where it is in the space's storage.
    uint64_t offset;
  };
  static constexpr unsigned windowBits = 21;

  /// Returns the address, which is no better aligned than was asked.
  uint64_t add(uint64_t size, uint64_t alignment) {
    uint64_t middle = (2 * regions.size() + 1) << (windowBits - 1);
    regions.push_back({middle + alignment, size, bytes});
    bytes += size;
    return regions.back().address;
  }

  std::vector<Region> regions;
  uint64_t bytes = 0;
};

/// `cvta` adds this to an address in `space` to make it generic.
constexpr uint64_t genericBase(Space space) {
  return space == Space::Generic || space == Space::Global
             ? 0
             : (uint64_t{0x20} + static_cast<uint8_t>(space)) << 56;
}

struct Kernel {
  struct Constant {
    Row row;
    bool isWide;
    uint64_t value;
  };

  std::string name;
  unsigned lanes = 32;
  std::vector<Step> steps;
  std::vector<Constant> constants;
  Row rows = FirstFreeRow;
  Layout parameters, shared, local;
  /// From `.reqntid` and `.maxntid`.
  std::array<unsigned, 3> requiredBlock = {};
  unsigned maxThreads = 1024;
};

} // namespace ptx

#endif // INGOT_TEST_PTX_KERNEL_H
