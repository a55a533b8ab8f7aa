//===- Guest.cpp - A RISC-V process that takes calls ----------------------===//

#include "Guest.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Program.h"

#include <csignal>
#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

using namespace mlir::ingot;

/// As in Monitor.s.
static constexpr size_t kMaxCallbacks = 4;
static constexpr uint64_t kCallbackBytes = 8;

/// As much as Linux gives a thread.
static constexpr uint64_t kGuestStackBytes = 8 << 20;

/// A system call returns an error as a negative number down to this.
static constexpr int64_t kLastErrno = -4095;

Guest::Guest(const Qemu &qemu, bool countsInstructions)
    : pointerBytes(qemu.pointerBytes),
      counter(FileDescriptor::inMemory(std::string(sizeof(uint64_t), '\0'))) {
  {
    // The guest's ends close here, so that its death ends a `receive`.
    std::vector<FileDescriptor> guestEnds;
    while (channels.size() < kMaxThreads) {
      int ends[2];
      checkSystemCall(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
      channels.emplace_back(FileDescriptor(ends[0]), ends[1]);
      guestEnds.emplace_back(ends[1]);
      checkSystemCall(fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0);
    }
    monitor = assembleMonitor(pointerBytes, channels.front().second);
    FileDescriptor program = FileDescriptor::inMemory(monitor.file);
    FileDescriptor plugin = FileDescriptor::inMemory(getCounterPlugin());
    std::vector<std::string> command = qemu.command;
    if (countsInstructions)
      llvm::append_values(command, "-plugin",
                          plugin.getPath() +
                              ",counter=" + std::to_string(counter.get()));
    command.push_back(program.getPath());
    std::string error;
    process = llvm::sys::ExecuteNoWait(
                  command.front(), llvm::to_vector_of<llvm::StringRef>(command),
                  /*Env=*/std::nullopt, /*Redirects=*/{},
                  /*MemoryLimit=*/0, &error)
                  .Pid;
    if (process == 0)
      throw runtime::Error("cannot start " + command.front() + ": " + error);
  }
  // qemu would write a core file into the user's folder.
  rlimit none = {0, 0};
  prlimit(process, RLIMIT_CORE, &none, nullptr);
  finishCall(0);
  // A call can take minutes, which must not outlast this process.
  callSystem(GuestSyscall::Prctl, {PR_SET_PDEATHSIG, SIGKILL});
  // This executes one instruction of its own.
  call(getFunction("nothing"), {});
  countOfMonitor = lastCount - 1;
}

Guest::~Guest() {
  if (process == 0)
    return;
  kill(process, SIGKILL);
  waitpid(process, nullptr, 0);
}

void Guest::reportDeath() {
  int status = 0;
  if (process != 0)
    waitpid(std::exchange(process, 0), &status, 0);
  if (!WIFSIGNALED(status))
    throw runtime::Error("qemu ended with status " +
                         std::to_string(WEXITSTATUS(status)));
  if (WTERMSIG(status) == SIGILL)
    throw runtime::Error("the code has an instruction that this qemu lacks");
  throw runtime::Error(std::string("the code crashed under qemu: ") +
                       strsignal(WTERMSIG(status)));
}

void Guest::send(size_t thread, const Message &message) {
  if (llvm::sys::RetryAfterSignal(-1, ::send, channels[thread].first.get(),
                                  &message, sizeof message,
                                  MSG_NOSIGNAL) != sizeof message)
    reportDeath();
}

Guest::Message Guest::receive(size_t thread) {
  Message message;
  if (llvm::sys::RetryAfterSignal(-1, ::recv, channels[thread].first.get(),
                                  &message, sizeof message,
                                  0) != sizeof message)
    reportDeath();
  uint64_t mask = llvm::maxUIntN(uint64_t{8} * pointerBytes);
  for (uint64_t &value : message.registers)
    value &= mask;
  message.request &= mask;
  return message;
}

uint64_t Guest::addCallback(Callback callback) {
  assert(callbacks.size() < kMaxCallbacks && "the monitor has no more");
  callbacks.push_back(std::move(callback));
  return getFunction("callbacks") + kCallbackBytes * (callbacks.size() - 1);
}

void Guest::startCall(size_t thread, uint64_t function, Registers arguments) {
  Message message = {.request = function};
  assert(arguments.size() <= std::size(message.registers));
  llvm::copy(arguments, message.registers);
  send(thread, message);
}

uint64_t Guest::finishCall(size_t thread) {
  for (;;) {
    Message message = receive(thread);
    if (message.request == 0)
      return message.registers[0];
    uint64_t result = callbacks.at(message.request - 1)(message.registers);
    send(thread, {.registers = {result}, .request = 0});
  }
}

uint64_t Guest::readCounter() const {
  uint64_t count = 0;
  checkSystemCall(pread(counter.get(), &count, sizeof count, 0) ==
                  sizeof count);
  return count;
}

uint64_t Guest::call(uint64_t function, Registers arguments) {
  uint64_t before = readCounter();
  startCall(0, function, arguments);
  uint64_t result = finishCall(0);
  lastCount = readCounter() - before;
  return result;
}

uint64_t Guest::trap(llvm::StringRef function, GuestSyscall number,
                     Registers arguments) {
  llvm::SmallVector<uint64_t, 8> registers(arguments);
  registers.resize(7);
  registers.push_back(static_cast<uint64_t>(number));
  uint64_t result = call(getFunction(function), registers);
  int64_t error = llvm::SignExtend64(result, 8 * pointerBytes);
  if (error < 0 && error >= kLastErrno)
    throw runtime::Error(std::string("the emulated process failed: ") +
                         std::strerror(static_cast<int>(-error)));
  return result;
}

uint64_t Guest::callSystem(GuestSyscall number, Registers arguments) {
  return trap("syscall", number, arguments);
}

void Guest::addThread() {
  // All these flags have the same values on RISC-V.
  uint64_t stackTop = kGuestStackBytes +
                      callSystem(GuestSyscall::Mmap,
                                 {0, kGuestStackBytes, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, ~0ULL, 0});
  // The last one puts the socket in tp.
  uint64_t flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND |
                   CLONE_THREAD | CLONE_SYSVSEM | CLONE_SETTLS;
  auto channel = static_cast<uint64_t>(channels[threads].second);
  trap("spawn", GuestSyscall::Clone, {flags, stackTop, 0, channel});
  finishCall(threads++);
}
