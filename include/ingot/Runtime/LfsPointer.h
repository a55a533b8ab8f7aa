//===- LfsPointer.h - What Git leaves in place of a large file --*- C++ -*-===//

#ifndef INGOT_RUNTIME_LFSPOINTER_H
#define INGOT_RUNTIME_LFSPOINTER_H

#include <string_view>

namespace mlir::ingot::runtime {

inline constexpr std::string_view kLfsPointerStart =
    "version https://git-lfs.github.com/spec/";

inline constexpr std::string_view kLfsPointerMessage =
    "this is a Git LFS pointer, not the file itself; fetch that with 'git lfs "
    "pull'";

} // namespace mlir::ingot::runtime

#endif // INGOT_RUNTIME_LFSPOINTER_H
