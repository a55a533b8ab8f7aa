// The state of the one emulated device, which every driver call goes through.

#ifndef INGOT_TEST_CUDA_DEVICE_H
#define INGOT_TEST_CUDA_DEVICE_H

#include "Api.h"
#include "Ptx/Block.h"
#include "Ptx/Module.h"

#include <chrono>
#include <functional>
#include <optional>
#include <thread>

namespace cuda {

/// What a stream or a graph holds: a launch, a copy or a fill.
using Work = std::function<void()>;

struct Stream {
  struct Capture {
    CUstreamCaptureMode mode;
    std::thread::id thread;
    std::vector<Work> work;
    bool isValid = true;
  };

  /// Whether it is ordered with the default stream, whose queue it then uses.
  bool isBlocking = true;
  /// Work runs as late as it may, so that a missing synchronisation shows.
  std::vector<Work> queue;
  std::optional<Capture> capture;
};

struct Event {
  CUstream stream = nullptr;
  std::optional<std::chrono::steady_clock::time_point> time;
};

/// Ends a driver call with a result that a correct program may get.
struct Failure {
  CUresult result;
};

/// Reports a fault of the program, which then cannot exit with success, and
/// ends the driver call with `result`.
[[noreturn]] void reject(CUresult result, const std::string &message);

/// The live objects of one kind. A handle is never used twice.
template <typename Handle, typename Object>
struct Handles {
  Handle add(std::shared_ptr<Object> object) {
    // The driver gives small numbers to its built-in streams.
    auto handle = reinterpret_cast<Handle>(++created * 16);
    objects[handle] = std::move(object);
    return handle;
  }
  const std::shared_ptr<Object> &at(Handle handle) const {
    auto found = objects.find(handle);
    if (found == objects.end())
      reject(CUDA_ERROR_INVALID_HANDLE, ptx::concat("no such ", kind));
    return found->second;
  }
  void remove(Handle handle) {
    at(handle);
    objects.erase(handle);
  }

  const char *kind;
  std::map<Handle, std::shared_ptr<Object>> objects;
  uintptr_t created = 0;
};

/// From the environment; see docs/gpu-testing.md.
struct Settings {
  unsigned lanes, devices, architecture, failingCall;
  bool isReversed;
  std::string countsPath;
};

class Device {
public:
  enum Needs { Nothing, Initialization, Context };

  /// Runs the body of a driver call, on one thread at a time.
  static CUresult call(Needs needs, const std::function<void(Device &)> &body,
                       const char *name = __builtin_FUNCTION());

  static Device &get();

  /// The height of the calling thread's stack of contexts. There is only one
  /// context to put on it.
  static unsigned &contextDepth();
  bool isFailingCall() const { return calls == settings.failingCall; }
  CUcontext primaryContext() { return reinterpret_cast<CUcontext>(this); }

  Stream &stream(CUstream handle);
  void enqueue(CUstream handle, Work work);
  void runQueue(Stream &stream);
  void synchronize(CUstream handle);
  void synchronizeAll();
  /// For a call that a capture forbids: one that allocates or may wait.
  void forbidCapture();
  void launch(const ptx::Launch &launch);

  /// Reports whatever has not been released, and releases it.
  void closeContext();
  /// At the end of the process, whose status is 70 if anything was reported.
  void finish();

  const Settings settings;
  bool isInitialized = false;
  unsigned retains = 0;
  uint64_t allocations = 0, graphLaunches = 0;
  ptx::Memory memory;
  Handles<CUmodule, ptx::Module> modules{"module"};
  Handles<CUstream, Stream> streams{"stream"};
  Handles<CUevent, Event> events{"event"};
  Handles<CUgraph, std::vector<Work>> graphs{"graph"};
  Handles<CUgraphExec, std::vector<Work>> executables{"executable graph"};
  /// The kernels of the loaded modules.
  std::map<CUfunction, std::weak_ptr<const ptx::Kernel>> functions;

private:
  Device();
  void writeCounts() const;

  Stream defaultStream;
  /// After a kernel's fault, every call in the context gives this.
  CUresult stickyResult = CUDA_SUCCESS;
  uint64_t calls = 0, synchronizations = 0;
  std::string failedCall;
  /// A JSON object for each launch.
  std::vector<std::string> launches;
};

} // namespace cuda

#endif // INGOT_TEST_CUDA_DEVICE_H
