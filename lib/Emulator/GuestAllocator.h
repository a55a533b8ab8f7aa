//===- GuestAllocator.h - An allocator that keeps count ---------*- C++ -*-===//

#ifndef INGOT_LIB_EMULATOR_GUESTALLOCATOR_H
#define INGOT_LIB_EMULATOR_GUESTALLOCATOR_H

#include "GuestMemory.h"

#include <set>

namespace mlir::ingot {

/// An `ingot_allocator` in the guest, which stands in for LeakSanitizer. A
/// block is unmapped when it is released, so a later use of it is a crash.
class GuestAllocator {
public:
  GuestAllocator(Guest &guest, GuestMemory &memory);
  GuestAllocator(const GuestAllocator &) = delete;

  uint64_t getAddress() const { return address; }

  /// Throws unless the model holds `block`.
  void release(uint64_t block);

  /// Throws if the model still holds a block.
  void checkForLeaks() const;

private:
  uint64_t allocate(uint64_t bytes);

  GuestMemory &memory;
  uint64_t address;
  std::set<uint64_t> held;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_EMULATOR_GUESTALLOCATOR_H
