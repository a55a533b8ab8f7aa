//===- AddressSpace.h - Memory of another program ---------------*- C++ -*-===//

#ifndef INGOT_EMULATOR_ADDRESSSPACE_H
#define INGOT_EMULATOR_ADDRESSSPACE_H

#include <cstdint>
#include <cstring>

namespace mlir::ingot {

/// The little-endian memory of a program that this one does not run: one under
/// qemu, or one that is only read from its file.
class AddressSpace {
public:
  virtual ~AddressSpace() = default;

  /// Returns this process's view of `address`. Throws unless all `bytes` exist.
  virtual char *at(uint64_t address, uint64_t bytes) const = 0;

  /// Returns the unsigned integer of `bytes` at `address`.
  uint64_t load(uint64_t address, unsigned bytes) const {
    uint64_t value = 0;
    std::memcpy(&value, at(address, bytes), bytes);
    return value;
  }

  void store(uint64_t address, unsigned bytes, uint64_t value) const {
    std::memcpy(at(address, bytes), &value, bytes);
  }

  /// Returns this process's view of the C string at `address`.
  const char *getString(uint64_t address) const {
    uint64_t bytes = 1;
    while (load(address + bytes - 1, 1) != 0)
      ++bytes;
    return at(address, bytes);
  }
};

} // namespace mlir::ingot

#endif // INGOT_EMULATOR_ADDRESSSPACE_H
