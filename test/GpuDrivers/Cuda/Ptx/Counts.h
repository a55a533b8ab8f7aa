// What a launch did, in the quantities that decide a GPU's speed.

#ifndef INGOT_TEST_PTX_COUNTS_H
#define INGOT_TEST_PTX_COUNTS_H

#include "Ptx/Kernel.h"

#include <cstdint>
#include <ostream>

namespace ptx {

/// The loads, or the stores, of one state space.
struct Traffic {
  /// Counts one instruction of a warp, in which each of `lanes` moves `count`
  /// elements that have `size` bytes in all.
  void add(Mask lanes, unsigned size, unsigned count);

  uint64_t bytes = 0, elements = 0;
  /// One for each thread, and those of them that move 16 bytes.
  uint64_t accesses = 0, wideAccesses = 0;
  /// What the hardware splits them into: 32-byte sectors of global memory, or
  /// passes over the banks of shared memory.
  uint64_t transactions = 0;
};

struct Counts {
  /// Writes the members of a JSON object.
  void print(std::ostream &out) const;

  Traffic globalLoads, globalStores, sharedLoads, sharedStores;
  Traffic localLoads, localStores;
  uint64_t multiplyAdds = 0;
  /// These count once for a warp, and a barrier once for a block.
  uint64_t instructions = 0, mmas = 0, shuffles = 0, barriers = 0;
  /// 1 where no access has a conflict, and 0 with no access.
  unsigned worstConflict = 0, worstConflictLine = 0;
};

/// Returns how many sectors the `addresses` of `lanes` touch.
unsigned countSectors(const uint64_t *addresses, Mask lanes);

struct BankUse {
  unsigned passes = 0, worstConflict = 0;
};

/// The hardware serves as many lanes at a time as ask for 128 bytes: a whole
/// warp for up to 32 bits each, half for 64 and a quarter for 128. Among
/// those, different words of one bank conflict.
BankUse countBankUse(const uint64_t *addresses, Mask lanes, unsigned size);

} // namespace ptx

#endif // INGOT_TEST_PTX_COUNTS_H
