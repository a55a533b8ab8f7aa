//===- FileDescriptor.h - An open file that closes itself -------*- C++ -*-===//

#ifndef INGOT_LIB_EMULATOR_FILEDESCRIPTOR_H
#define INGOT_LIB_EMULATOR_FILEDESCRIPTOR_H

#include "ingot/Runtime/Error.h"
#include "llvm/ADT/StringRef.h"

#include <cerrno>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

namespace mlir::ingot {

/// Throws what `errno` says, unless a system call has `succeeded`.
inline void checkSystemCall(bool succeeded) {
  if (!succeeded)
    throw runtime::Error(std::string("cannot set up qemu: ") +
                         std::strerror(errno));
}

class FileDescriptor {
public:
  /// Takes what a system call returned, and throws if that is a failure.
  explicit FileDescriptor(int number) : number(number) {
    checkSystemCall(number >= 0);
  }
  FileDescriptor(FileDescriptor &&other) noexcept
      : number(std::exchange(other.number, -1)) {}
  ~FileDescriptor() {
    if (number >= 0)
      close(number);
  }

  /// Returns a file of `bytes` in memory. Child processes inherit it, and
  /// nothing is left of it however they and this process end.
  static FileDescriptor inMemory(llvm::StringRef bytes) {
    FileDescriptor file(memfd_create("ingot", 0));
    checkSystemCall(write(file.get(), bytes.data(), bytes.size()) ==
                    std::ssize(bytes));
    return file;
  }

  int get() const { return number; }

  /// Returns a path by which a process that has inherited this can open it.
  std::string getPath() const {
    return "/proc/self/fd/" + std::to_string(number);
  }

private:
  int number;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_EMULATOR_FILEDESCRIPTOR_H
