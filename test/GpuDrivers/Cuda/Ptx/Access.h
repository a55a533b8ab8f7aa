// One memory instruction of a warp: checked, counted, and located.

#ifndef INGOT_TEST_PTX_ACCESS_H
#define INGOT_TEST_PTX_ACCESS_H

#include "Ptx/Block.h"
#include "Ptx/Statement.h"

namespace ptx {

class Access {
public:
  enum Kind { Load, Store, Atomic };

  /// Each of `active` moves `size` bytes, at the address in the step's first
  /// row plus its immediate.
  Access(Warp &warp, const Step &step, Mask active, Kind kind, unsigned size);

  /// Counts the access as one of `elements` values for each lane.
  void count(unsigned elements) const;
  /// Returns the bytes that `lane` reads.
  const uint8_t *read(unsigned lane) const { return places[lane]; }
  void write(unsigned lane, const void *data) const;
  /// For an atomic, which races with nothing.
  uint8_t *update(unsigned lane) const { return places[lane]; }

private:
  Span find(Space space, uint64_t address) const;
  void locate(Space space, Mask lanes);
  void checkReads() const;
  [[noreturn]] void failRace(unsigned lane, Party other) const;

  Warp &warp;
  const Step &step;
  Kind kind;
  unsigned size;
  /// The lanes whose address is in each space.
  Mask global = 0, shared = 0, local = 0;
  uint64_t addresses[64];
  uint8_t *places[64];
};

/// Emits a step whose rows are `address` and then `rows`.
Step &emitAccess(Statement &s, Handler handler, Space space,
                 const Operand &address, std::vector<Row> rows);

} // namespace ptx

#endif // INGOT_TEST_PTX_ACCESS_H
