// The memory that all the blocks of a kernel can reach.

#ifndef INGOT_TEST_PTX_MEMORY_H
#define INGOT_TEST_PTX_MEMORY_H

#include <cstdint>
#include <map>
#include <memory>
#include <string>

namespace ptx {

/// What fresh memory is filled with: a NaN in every float type.
inline constexpr uint8_t poison = 0xff;

/// A range of addresses, and where the executor keeps their bytes.
struct Span {
  bool contains(uint64_t first, uint64_t count) const {
    return first - address <= bytes && count <= bytes - (first - address);
  }
  uint8_t *at(uint64_t first) const { return data + (first - address); }

  uint64_t address = 0, bytes = 0;
  uint8_t *data = nullptr;
};

class Memory {
public:
  enum Kind {
    /// At an address that the host cannot read, and that is never used again.
    Device,
    /// At the same address for the host and for kernels.
    Pinned
  };

  /// Returns an empty span if there is no room.
  Span allocate(uint64_t bytes, Kind kind);
  /// Fails unless `address` is the start of an allocation of that kind.
  bool release(uint64_t address, Kind kind);
  void clear() {
    allocations.clear();
    usedBytes = 0;
  }
  /// Returns the allocation that `address` is in or near, or an empty span.
  Span find(uint64_t address) const;

  static constexpr uint64_t capacity = uint64_t{16} << 30;
  uint64_t used() const { return usedBytes; }
  size_t size() const { return allocations.size(); }

private:
  struct Allocation {
    Span span;
    Kind kind;
    std::unique_ptr<uint8_t[]> storage;
  };
  std::map<uint64_t, Allocation> allocations;
  uint64_t usedBytes = 0, windows = 0;
};

/// Says where `address` lies with respect to `span`, for a message.
std::string describe(uint64_t address, const Span &span);

} // namespace ptx

#endif // INGOT_TEST_PTX_MEMORY_H
