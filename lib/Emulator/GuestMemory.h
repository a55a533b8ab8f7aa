//===- GuestMemory.h - Memory that both processes see -----------*- C++ -*-===//

#ifndef INGOT_LIB_EMULATOR_GUESTMEMORY_H
#define INGOT_LIB_EMULATOR_GUESTMEMORY_H

#include "Guest.h"
#include "ingot/Emulator/AddressSpace.h"

#include <map>

namespace mlir::ingot {

/// Blocks of one file, which the host and the guest both map.
class GuestMemory final : public AddressSpace {
public:
  static constexpr uint64_t kPageBytes = 4096;

  /// `guest` has inherited `file`, which is empty.
  GuestMemory(Guest &guest, FileDescriptor file)
      : guest(guest), file(std::move(file)) {}
  GuestMemory(const GuestMemory &) = delete;
  ~GuestMemory() override;

  /// Returns the guest's address of `bytes` zeros. They end as near as
  /// `alignment` allows to a page that faults, so that an overrun is a crash.
  uint64_t allocate(uint64_t bytes, uint64_t alignment = 1);
  void release(uint64_t address);

  /// As `allocate`, for what the guest must write before it reads. The bytes
  /// are all ones, which as floats are NaNs, since zeros would hide a fault.
  uint64_t allocateUnwritten(uint64_t bytes, uint64_t alignment = 1);

  /// Releases the blocks that are younger than what `getMark` returned.
  uint64_t getMark() const { return fileBytes; }
  void releaseSince(uint64_t mark);

  /// One block must hold all `bytes`.
  char *at(uint64_t address, uint64_t bytes) const override;

  /// Returns a new block with a copy of `bytes`.
  uint64_t copyIn(const void *data, uint64_t bytes);
  void copyOut(uint64_t address, uint64_t bytes, void *data) const;

  /// Returns a new block with `words`, each as wide as a pointer.
  uint64_t copyInWords(llvm::ArrayRef<uint64_t> words);

private:
  struct Block {
    char *host;
    uint64_t bytes;
    uint64_t fileOffset;
  };

  /// Returns the block that starts last, but not after `address`.
  std::map<uint64_t, Block>::const_iterator find(uint64_t address) const;

  Guest &guest;
  FileDescriptor file;
  uint64_t fileBytes = 0;
  /// By their guest addresses. Each is whole pages.
  std::map<uint64_t, Block> blocks;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_EMULATOR_GUESTMEMORY_H
