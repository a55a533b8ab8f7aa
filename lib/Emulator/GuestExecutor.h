//===- GuestExecutor.h - Threads for an emulated model ----------*- C++ -*-===//

#ifndef INGOT_LIB_EMULATOR_GUESTEXECUTOR_H
#define INGOT_LIB_EMULATOR_GUESTEXECUTOR_H

#include "GuestMemory.h"

namespace mlir::ingot {

/// An `ingot_executor` in the guest, whose `parallel_for` has the host give an
/// equal share of the range to each of the guest's threads.
class GuestExecutor {
public:
  GuestExecutor(Guest &guest, GuestMemory &memory);
  GuestExecutor(const GuestExecutor &) = delete;

  /// Returns the guest's address of the executor, which now has `workers`.
  uint64_t prepare(int32_t workers);

private:
  void runInParallel(Guest::Registers arguments);

  Guest &guest;
  GuestMemory &memory;
  uint64_t address;
  size_t threads = 1;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_EMULATOR_GUESTEXECUTOR_H
