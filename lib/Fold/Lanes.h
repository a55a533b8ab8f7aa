//===- Lanes.h - Blocks of scalars at compile time --------------*- C++ -*-===//

#ifndef INGOT_LIB_FOLD_LANES_H
#define INGOT_LIB_FOLD_LANES_H

#include "mlir/IR/BuiltinAttributes.h"

#include <array>

namespace mlir::ingot {

/// A scalar of any type: an integer with its sign extended, or the bits of a
/// double. A double has over twice the digits of an f32, so to compute in it
/// and then round gives the same result as to compute in f32 or below.
using Lane = int64_t;

/// How many scalars are computed at once: enough to hide the cost of
/// interpreting, and few enough that a body's values stay in the first cache.
inline constexpr size_t kLanes = 256;

inline double toReal(Lane lane) { return std::bit_cast<double>(lane); }
inline Lane toLane(double real) { return std::bit_cast<Lane>(real); }

/// Returns whether a lane holds the values of `type`.
bool fitsLane(Type type);

/// Returns the value of an integer or float attribute whose type fits a lane.
Lane toLane(TypedAttr constant);

/// Turns the bits that a value of `type` has in memory into a lane.
void decodeLanes(Type type, MutableArrayRef<Lane> lanes);

/// Does the opposite. A float is rounded to the nearest, and to even on a tie.
void encodeLanes(Type type, MutableArrayRef<Lane> lanes);

/// Replaces each position in `lanes` with the element of `data` that is there.
void gatherLanes(Type type, const char *data, MutableArrayRef<Lane> lanes);

/// Writes `lanes`, which it encodes in place, one after another to `data`.
void storeLanes(Type type, MutableArrayRef<Lane> lanes, char *data);

} // namespace mlir::ingot

#endif // INGOT_LIB_FOLD_LANES_H
