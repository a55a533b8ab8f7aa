//===- Guest.h - A RISC-V process that takes calls --------------*- C++ -*-===//

#ifndef INGOT_LIB_EMULATOR_GUEST_H
#define INGOT_LIB_EMULATOR_GUEST_H

#include "FileDescriptor.h"
#include "GuestPrograms.h"
#include "ingot/Emulator/Qemu.h"
#include "llvm/ADT/ArrayRef.h"

#include <functional>

namespace mlir::ingot {

/// The numbers of RISC-V Linux's system calls.
enum class GuestSyscall : uint8_t {
  Prctl = 167,
  Munmap = 215,
  Clone = 220,
  Mmap = 222,
  Mprotect = 226
};

/// Monitor.s under qemu. Every method throws if the process has died.
class Guest {
public:
  /// The contents of the argument registers, from a0 up.
  using Registers = llvm::ArrayRef<uint64_t>;
  using Callback = std::function<uint64_t(Registers)>;

  /// Each needs a socket from the start.
  static constexpr size_t kMaxThreads = 16;

  /// The process inherits the files that are open.
  Guest(const Qemu &qemu, bool countsInstructions);
  Guest(const Guest &) = delete;
  ~Guest();

  unsigned getPointerBytes() const { return pointerBytes; }

  /// Returns the address of the monitor's function `name`.
  uint64_t getFunction(llvm::StringRef name) const {
    return monitor.labels.at(name);
  }

  /// Returns the address of a function that has the host run `callback`.
  uint64_t addCallback(Callback callback);

  /// Calls `function` on the first thread, and returns its a0.
  uint64_t call(uint64_t function, Registers arguments);

  /// The two halves of a call, between which other threads can be started.
  void startCall(size_t thread, uint64_t function, Registers arguments);
  uint64_t finishCall(size_t thread);

  /// Makes a system call, and throws if it fails.
  uint64_t callSystem(GuestSyscall number, Registers arguments);

  size_t getThreads() const { return threads; }
  void addThread();

  /// Returns the instructions that the last `call` executed, if they are being
  /// counted and it stayed on one thread.
  uint64_t getInstructions() const { return lastCount - countOfMonitor; }

private:
  /// See Monitor.s.
  struct Message {
    uint64_t registers[8];
    uint64_t request;
  };

  void send(size_t thread, const Message &message);
  Message receive(size_t thread);
  uint64_t trap(llvm::StringRef function, GuestSyscall number,
                Registers arguments);
  uint64_t readCounter() const;
  [[noreturn]] void reportDeath();

  unsigned pointerBytes;
  Monitor monitor;
  FileDescriptor counter;
  /// For each thread, this process's socket and the number of the guest's.
  std::vector<std::pair<FileDescriptor, int>> channels;
  std::vector<Callback> callbacks;
  pid_t process = 0;
  size_t threads = 1;
  uint64_t lastCount = 0;
  uint64_t countOfMonitor = 0;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_EMULATOR_GUEST_H
