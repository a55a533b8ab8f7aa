// Finds two threads that touch a byte of shared memory with no barrier between
// them, unless both only read it. The order in which they ran does not matter.

#ifndef INGOT_TEST_PTX_RACES_H
#define INGOT_TEST_PTX_RACES_H

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace ptx {

/// Who has touched a byte since the last barrier: a warp in the high byte, and
/// in the low one a lane plus one, or one of the values below.
using Party = uint16_t;

class Races {
public:
  static constexpr Party nobody = 0;
  static constexpr Party party(unsigned warp, unsigned lane) {
    return warp << 8 | (lane + 1);
  }
  static std::string describe(Party party, unsigned lanes);

  explicit Races(size_t bytes) : readers(bytes), writers(bytes) {}

  /// Records a read, and returns the writer that it races with, if any.
  template <unsigned Size>
  Party read(size_t offset, Party me) {
    anyRead = true;
    join<Size>(&readers[offset], me);
    return anyWritten ? findOther<Size>(&writers[offset], me) : nobody;
  }

  /// Records a write, and returns who it races with, if anyone. Threads may
  /// write one value to one place, as any order then gives the same result.
  template <unsigned Size>
  Party write(size_t offset, Party me, bool changesValue) {
    Party other = findOther<Size>(&readers[offset], me);
    if (!other && changesValue)
      other = findOther<Size>(&writers[offset], me);
    anyWritten = true;
    join<Size>(&writers[offset], me);
    return other;
  }

  void passBarrier();
  void passWarpBarrier(unsigned warp);

private:
  static constexpr Party severalLanes = 0xff, beforeWarpBarrier = 0xfe,
                         severalWarps = 0xffff;

  static bool isOrdered(Party other, Party me) {
    return (other == nobody) | (other == me) |
           (other == ((me & 0xff00) | beforeWarpBarrier));
  }

  template <unsigned Size>
  static void join(Party *parties, Party me) {
#pragma omp simd
    for (unsigned i = 0; i < Size; ++i) {
      Party several = static_cast<Party>(parties[i] ^ me) < 0x100
                          ? me | severalLanes
                          : severalWarps;
      parties[i] = isOrdered(parties[i], me) ? me : several;
    }
  }

  template <unsigned Size>
  static Party findOther(const Party *parties, Party me) {
    Party other = nobody;
#pragma omp simd reduction(max : other)
    for (unsigned i = 0; i < Size; ++i)
      other = std::max(other, isOrdered(parties[i], me) ? nobody : parties[i]);
    return other;
  }

  std::vector<Party> readers, writers;
  bool anyRead = false, anyWritten = false;
};

} // namespace ptx

#endif // INGOT_TEST_PTX_RACES_H
