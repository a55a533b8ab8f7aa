//===- Error.h - How the runner reports bad input ---------------*- C++ -*-===//
//
// The runner is plain C++17, because `--emit exe` builds it from source on the
// user's machine. Lacking LLVM's `Expected`, it throws.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_RUNTIME_ERROR_H
#define INGOT_RUNTIME_ERROR_H

#include <stdexcept>

namespace mlir::ingot::runtime {

/// A fault in what the user gave. The message names the file and the cause.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

} // namespace mlir::ingot::runtime

#endif // INGOT_RUNTIME_ERROR_H
