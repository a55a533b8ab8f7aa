//===- ReaderGuard.cpp - Surviving MLIR's readers -------------------------===//

#include "ReaderGuard.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/ErrorHandling.h"

#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>

using namespace mlir;

static constexpr std::array kFatalSignals{SIGABRT, SIGBUS,  SIGFPE,
                                          SIGILL,  SIGSEGV, SIGTRAP};

/// An op takes a few bytes in bytecode, and a few hundred in memory.
static constexpr uint64_t kMemoryPerFileByte = 100;
static constexpr uint64_t kSpareMemory = uint64_t{256} << 20;
/// The verifier may start a thread for each core, each with a stack.
static constexpr uint64_t kMemoryPerCore = uint64_t{16} << 20;

/// Linux keeps this much unmapped below a stack.
static constexpr uintptr_t kStackGapBytes = uintptr_t{1} << 20;

namespace {
/// What a signal handler needs, since it takes no argument of ours.
struct ReaderState {
  llvm::StringRef path;
  uintptr_t stackTop = 0;
  uintptr_t stackBytes = 0;
};
} // namespace

static ReaderState readerState;

/// The heap may be past cleaning up, so this neither allocates nor unwinds.
[[noreturn]] static void refuseModel(llvm::StringRef cause) {
  for (llvm::StringRef part :
       {readerState.path,
        llvm::StringRef(": error: MLIR cannot read the model; "), cause,
        llvm::StringRef("\n")})
    if (write(STDERR_FILENO, part.data(), part.size()) < 0)
      break;
  _exit(1);
}

static void onFatalSignal(int number, siginfo_t *info, void *) {
  uintptr_t depth =
      readerState.stackTop - reinterpret_cast<uintptr_t>(info->si_addr);
  refuseModel(number == SIGSEGV && depth <= readerState.stackBytes
                  ? "it is nested too deeply"
                  : "the file is damaged or malformed");
}

static void onFailedAllocation(void *, const char *, bool) {
  refuseModel("it asks for too much memory, so the file may be damaged");
}

/// Returns how much data this process may map, if `path` is MLIR bytecode.
/// Without a limit, a damaged count is granted and then slowly filled.
static std::optional<uint64_t> chooseDataLimit(const std::string &path) {
  std::error_code error;
  uint64_t fileBytes = std::filesystem::file_size(path, error);
  std::string magic(4, '\0');
  if (error || !std::ifstream(path).read(magic.data(), 4) || magic != "ML\xEFR")
    return std::nullopt;
  // The sixth figure is the pages of data.
  std::ifstream usage("/proc/self/statm");
  uint64_t pages = 0;
  for (int figure = 0; figure < 6; ++figure)
    if (!(usage >> pages))
      return std::nullopt;
  return pages * sysconf(_SC_PAGESIZE) + kSpareMemory +
         kMemoryPerFileByte * fileBytes +
         kMemoryPerCore * std::thread::hardware_concurrency();
}

void ingot::guardReader(const std::string &path,
                        llvm::function_ref<void()> read) {
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  readerState = {
      path, reinterpret_cast<uintptr_t>(__builtin_frame_address(0)),
      stack.rlim_cur == RLIM_INFINITY ? 0 : stack.rlim_cur + kStackGapBytes};

  // `llvm::InitLLVM` has set up the stack that the handler runs on.
  struct sigaction action{};
  action.sa_sigaction = onFatalSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  std::array<struct sigaction, kFatalSignals.size()> previous{};
  for (auto [number, saved] : llvm::zip(kFatalSignals, previous))
    sigaction(number, &action, &saved);
  llvm::install_bad_alloc_error_handler(onFailedAllocation);

  rlimit data{};
  getrlimit(RLIMIT_DATA, &data);
  rlimit lowered = data;
  lowered.rlim_cur = std::min<rlim_t>(
      data.rlim_cur, chooseDataLimit(path).value_or(RLIM_INFINITY));
  setrlimit(RLIMIT_DATA, &lowered);

  read();

  setrlimit(RLIMIT_DATA, &data);
  llvm::remove_bad_alloc_error_handler();
  for (auto [number, saved] : llvm::zip(kFatalSignals, previous))
    sigaction(number, &saved, nullptr);
}
