#include "Device.h"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <sysexits.h>
#include <utility>

namespace cuda {

static std::mutex callMutex;
static const char *currentCall = nullptr;
static bool hasReported = false;

static void report(const std::string &message) {
  std::fprintf(stderr, "gpu executor: %s\n", message.c_str());
  hasReported = true;
}

void reject(CUresult result, const std::string &message) {
  report(ptx::concat(currentCall, ": ", message));
  throw Failure{result};
}

static unsigned readSetting(const char *name, unsigned otherwise) {
  const char *text = std::getenv(name);
  if (!text || !*text)
    return otherwise;
  char *end = nullptr;
  unsigned value = std::strtoul(text, &end, 10);
  if (*end)
    report(ptx::concat(name, " must be a number, not '", text, "'"));
  return *end ? otherwise : value;
}

static Settings readSettings() {
  unsigned lanes = readSetting("INGOT_GPU_LANES", 32);
  if (lanes != 32 && lanes != 64)
    report("INGOT_GPU_LANES must be 32 or 64");
  const char *countsPath = std::getenv("INGOT_GPU_COUNTS");
  return {.lanes = lanes == 64 ? 64U : 32U,
          .devices = readSetting("INGOT_GPU_DEVICES", 1) != 0,
          .architecture = readSetting("INGOT_GPU_SM", 90),
          .failingCall = readSetting("INGOT_GPU_FAIL_CALL", 0),
          .isReversed = readSetting("INGOT_GPU_REVERSE", 0) != 0,
          .countsPath = countsPath ? countsPath : ""};
}

Device::Device() : settings(readSettings()) {}

unsigned &Device::contextDepth() {
  static thread_local unsigned depth = 0;
  return depth;
}

CUresult Device::call(Needs needs, const std::function<void(Device &)> &body,
                      const char *name) {
  std::scoped_lock lock(callMutex);
  Device &device = get();
  currentCall = name;
  try {
    ++device.calls;
    if (device.isFailingCall()) {
      device.failedCall = name;
      // The program can do nothing about a release that fails, so it is done.
      for (const char *word :
           {"Free", "Destroy", "Unload", "Release", "Pop", "EndCapture"})
        if (device.failedCall.find(word) != std::string::npos)
          body(device);
      return CUDA_ERROR_OUT_OF_MEMORY;
    }
    if (needs != Nothing && !device.isInitialized)
      return CUDA_ERROR_NOT_INITIALIZED;
    if (needs == Context && (!contextDepth() || !device.retains))
      reject(CUDA_ERROR_INVALID_CONTEXT, "no context is current");
    body(device);
  } catch (const Failure &failure) {
    return failure.result;
  }
  return needs == Context ? device.stickyResult : CUDA_SUCCESS;
}

Stream &Device::stream(CUstream handle) {
  // CU_STREAM_LEGACY and CU_STREAM_PER_THREAD.
  if (reinterpret_cast<uintptr_t>(handle) > 2)
    return *streams.at(handle);
  for (auto &[key, other] : streams.objects)
    if (other->capture && other->isBlocking) {
      other->capture->isValid = false;
      reject(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
             "use of the default stream during a capture");
    }
  return defaultStream;
}

void Device::enqueue(CUstream handle, Work work) {
  Stream &target = stream(handle);
  if (target.capture) {
    if (!target.capture->isValid)
      throw Failure{CUDA_ERROR_STREAM_CAPTURE_INVALIDATED};
    target.capture->work.push_back(std::move(work));
    return;
  }
  // A real queue is finite too.
  constexpr size_t maxQueued = 1024;
  Stream &owner = target.isBlocking ? defaultStream : target;
  if (owner.queue.size() == maxQueued)
    runQueue(owner);
  owner.queue.push_back(std::move(work));
}

void Device::runQueue(Stream &stream) {
  for (const Work &work : std::exchange(stream.queue, {})) {
    if (stickyResult != CUDA_SUCCESS)
      return;
    try {
      work();
    } catch (const ptx::Fault &fault) {
      report(fault.what());
      stickyResult =
          fault.kind == ptx::Fault::OutOfBounds  ? CUDA_ERROR_ILLEGAL_ADDRESS
          : fault.kind == ptx::Fault::Misaligned ? CUDA_ERROR_MISALIGNED_ADDRESS
                                                 : CUDA_ERROR_LAUNCH_FAILED;
    }
  }
}

void Device::synchronize(CUstream handle) {
  Stream &target = stream(handle);
  if (target.capture) {
    target.capture->isValid = false;
    reject(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
           "synchronisation during a capture");
  }
  ++synchronizations;
  runQueue(target.isBlocking ? defaultStream : target);
}

void Device::synchronizeAll() {
  runQueue(defaultStream);
  for (auto &[handle, stream] : streams.objects)
    runQueue(*stream);
}

void Device::forbidCapture() {
  for (auto &[handle, stream] : streams.objects) {
    std::optional<Stream::Capture> &capture = stream->capture;
    if (capture && capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED &&
        (capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL ||
         capture->thread == std::this_thread::get_id())) {
      capture->isValid = false;
      reject(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
             "allocation or synchronisation during a capture");
    }
  }
}

void Device::launch(const ptx::Launch &launch) {
  ptx::Counts counts = ptx::execute(launch, memory);
  if (settings.countsPath.empty())
    return;
  std::ostringstream out;
  out << R"({"kernel": ")" << launch.kernel->name << R"(", "blocks": )"
      << ptx::volume(launch.grid)
      << ", \"threads\": " << ptx::volume(launch.block)
      << ", \"shared_bytes\": " << launch.kernel->shared.bytes << ", ";
  counts.print(out);
  launches.push_back(out.str() + "}");
}

void Device::writeCounts() const {
  std::ofstream out(settings.countsPath);
  out << "{\"calls\": " << calls << R"(, "failed_call": ")" << failedCall
      << R"(", "allocations": )" << allocations
      << ", \"synchronizations\": " << synchronizations
      << ", \"graph_launches\": " << graphLaunches << ", \"launches\": [";
  const char *separator = "\n";
  for (const std::string &launch : launches)
    out << std::exchange(separator, ",\n") << launch;
  if (!(out << "]}\n").flush())
    report("cannot write " + settings.countsPath);
}

void Device::closeContext() {
  synchronizeAll();
  auto release = [](auto &handles) {
    if (!handles.objects.empty())
      report(ptx::concat("leak: ", handles.objects.size(), " of kind '",
                         handles.kind, "'"));
    handles.objects.clear();
  };
  release(executables);
  release(graphs);
  release(events);
  release(streams);
  release(modules);
  if (memory.size())
    report(ptx::concat("leak: ", memory.used(), " bytes in ", memory.size(),
                       " allocations"));
  memory.clear();
  functions.clear();
  stickyResult = CUDA_SUCCESS;
}

Device &Device::get() {
  // Never destroyed, since a program may call the driver from `atexit`.
  static auto *device = new Device;
  return *device;
}

void Device::finish() {
  std::scoped_lock lock(callMutex);
  if (retains) {
    report("leak: the primary context is still retained");
    closeContext();
  }
  if (calls && !settings.countsPath.empty())
    writeCounts();
  if (hasReported) {
    std::fflush(nullptr);
    std::_Exit(EX_SOFTWARE);
  }
}

/// Runs after the program's own `atexit` functions and destructors.
[[gnu::destructor]] static void finishDevice() { Device::get().finish(); }

} // namespace cuda
