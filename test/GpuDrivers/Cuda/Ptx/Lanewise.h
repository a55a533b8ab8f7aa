// Makes a step's handler from a function of one lane's values.

#ifndef INGOT_TEST_PTX_LANEWISE_H
#define INGOT_TEST_PTX_LANEWISE_H

#include "Ptx/Block.h"
#include "Ptx/Lexer.h"

#include <cmath>
#include <cstring>
#include <type_traits>
#include <utility>

namespace ptx {

/// What a register holds for one lane, given the type of its value.
template <typename T>
using Cell = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <typename T>
T fromCell(Cell<T> cell) {
  if constexpr (std::is_floating_point_v<T>)
    return std::bit_cast<T>(cell);
  else if constexpr (std::is_class_v<T>)
    return T{static_cast<uint16_t>(cell)};
  else
    return static_cast<T>(cell);
}

/// A GPU's f32 arithmetic gives this one NaN, whatever went in. Code that
/// rounds by adding to the bits overflows on it, and not on x86's.
inline constexpr uint32_t canonicalNaN = 0x7fffffff;

template <typename T>
Cell<T> toCell(T value) {
  if constexpr (std::is_same_v<T, float>)
    return std::isnan(value) ? canonicalNaN : std::bit_cast<uint32_t>(value);
  else if constexpr (std::is_floating_point_v<T>)
    return std::bit_cast<uint64_t>(value);
  else if constexpr (std::is_class_v<T>)
    return value.bits;
  else
    return static_cast<Cell<T>>(value);
}

template <typename T>
[[gnu::noinline]] void storeActive(T *row, const T *values, uint32_t active) {
#pragma omp simd
  for (unsigned i = 0; i < 32; ++i)
    row[i] = active >> i & 1 ? values[i] : row[i];
}

/// Computes every lane, which vectorizes, and keeps the active ones. So the
/// function has to be defined for any operands.
template <typename Function, typename Result, typename... Arguments>
void runLanewise(Warp &warp, const Step &step, Mask active) {
  [&]<size_t... I>(std::index_sequence<I...>) {
    for (unsigned first = 0; active; first += 32, active >>= 32) {
      Cell<Result> values[32], *row = warp.row<Cell<Result>>(step.rows[0]);
      for (unsigned i = 0; i < 32; ++i)
        values[i] = toCell(Function{}(fromCell<Arguments>(
            (warp.row<Cell<Arguments>>(step.rows[I + 1]) + first)[i])...));
      if (static_cast<uint32_t>(active) == ~0U)
        std::memcpy(row + first, values, sizeof values);
      else
        storeActive(row + first, values, active);
    }
  }(std::index_sequence_for<Arguments...>{});
}

/// `Function` is a lambda with no captures. Its result goes to the step's
/// first row, and its arguments come from the following ones.
template <typename Function>
Handler lanewise(Function) {
  return []<typename Result, typename... Arguments>(
             Result (Function::*)(Arguments...) const) {
    return &runLanewise<Function, Result, Arguments...>;
  }(&Function::operator());
}

template <typename To, typename From>
Handler convert() {
  return lanewise([](From x) { return static_cast<To>(x); });
}

inline Handler copy(Type type) {
  return type.bits == 64 ? convert<uint64_t, uint64_t>()
                         : convert<uint32_t, uint32_t>();
}

/// Returns what `choose` makes of a zero of the C++ type for the integer
/// `type`. Only loads, stores and conversions have 8-bit types.
template <bool AllowBytes = false, typename Choose>
Handler forInteger(Type type, Choose choose) {
  bool isSigned = type.kind == Type::Signed;
  if constexpr (AllowBytes)
    if (type.bits == 8)
      return isSigned ? choose(int8_t{}) : choose(uint8_t{});
  if (type.bits == 16)
    return isSigned ? choose(int16_t{}) : choose(uint16_t{});
  if (type.bits == 32)
    return isSigned ? choose(int32_t{}) : choose(uint32_t{});
  if (type.bits == 64)
    return isSigned ? choose(int64_t{}) : choose(uint64_t{});
  return nullptr;
}

} // namespace ptx

#endif // INGOT_TEST_PTX_LANEWISE_H
