// What the executor throws when a program breaks a rule of PTX.

#ifndef INGOT_TEST_PTX_FAULT_H
#define INGOT_TEST_PTX_FAULT_H

#include <sstream>
#include <stdexcept>
#include <string>

namespace ptx {

template <typename... Parts>
std::string concat(const Parts &...parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

struct Fault : std::runtime_error {
  enum Kind { BadText, OutOfBounds, Misaligned, Divergence, Race, Trap };

  template <typename... Parts>
  explicit Fault(Kind kind, const Parts &...parts)
      : std::runtime_error(concat(parts...)), kind(kind) {}

  Kind kind;
};

/// Refuses the text of a module. Whoever catches this adds the line.
template <typename... Parts>
[[noreturn]] void refuse(const Parts &...parts) {
  throw Fault(Fault::BadText, parts...);
}

} // namespace ptx

#endif // INGOT_TEST_PTX_FAULT_H
