// The driver's calls for streams, events and graphs.

#include "Device.h"

#include <utility>

using cuda::Device;
using cuda::Stream;
using Graph = std::vector<cuda::Work>;

DRIVER_CALL cuStreamCreate(CUstream *handle, unsigned flags) {
  return Device::call(Device::Context, [&](Device &device) {
    if (flags > CU_STREAM_NON_BLOCKING)
      cuda::reject(CUDA_ERROR_INVALID_VALUE, "unknown flags");
    *handle = device.streams.add(std::make_shared<Stream>(Stream{!flags}));
  });
}

DRIVER_CALL cuStreamDestroy_v2(CUstream handle) {
  return Device::call(Device::Context, [&](Device &device) {
    device.runQueue(*device.streams.at(handle));
    device.streams.remove(handle);
  });
}

DRIVER_CALL cuStreamSynchronize(CUstream handle) {
  return Device::call(Device::Context,
                      [&](Device &device) { device.synchronize(handle); });
}

DRIVER_CALL cuStreamBeginCapture_v2(CUstream handle, CUstreamCaptureMode mode) {
  return Device::call(Device::Context, [&](Device &device) {
    if (!device.streams.objects.contains(handle))
      cuda::reject(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                   "only a stream that was created can be captured");
    Stream &stream = device.stream(handle);
    if (stream.capture)
      cuda::reject(CUDA_ERROR_ILLEGAL_STATE, "the stream is being captured");
    stream.capture = {mode, std::this_thread::get_id(), {}, true};
  });
}

DRIVER_CALL cuStreamEndCapture(CUstream handle, CUgraph *graph) {
  return Device::call(Device::Context, [&](Device &device) {
    *graph = nullptr;
    std::optional<Stream::Capture> capture =
        std::exchange(device.stream(handle).capture, std::nullopt);
    if (!capture)
      cuda::reject(CUDA_ERROR_ILLEGAL_STATE, "no capture has begun");
    if (!capture->isValid || device.isFailingCall())
      throw cuda::Failure{CUDA_ERROR_STREAM_CAPTURE_INVALIDATED};
    *graph = device.graphs.add(std::make_shared<Graph>(capture->work));
  });
}

DRIVER_CALL cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                        unsigned long long flags) {
  return Device::call(Device::Context, [&](Device &device) {
    if (flags)
      cuda::reject(CUDA_ERROR_INVALID_VALUE, "unknown flags");
    *executable = device.executables.add(device.graphs.at(graph));
  });
}

DRIVER_CALL cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return Device::call(Device::Context, [&](Device &device) {
    ++device.graphLaunches;
    device.enqueue(stream, [graph = device.executables.at(executable)] {
      for (const cuda::Work &work : *graph)
        work();
    });
  });
}

DRIVER_CALL cuGraphDestroy(CUgraph graph) {
  return Device::call(Device::Context,
                      [&](Device &device) { device.graphs.remove(graph); });
}

DRIVER_CALL cuGraphExecDestroy(CUgraphExec executable) {
  return Device::call(Device::Context, [&](Device &device) {
    device.executables.remove(executable);
  });
}

DRIVER_CALL cuEventCreate(CUevent *handle, unsigned) {
  return Device::call(Device::Context, [&](Device &device) {
    *handle = device.events.add(std::make_shared<cuda::Event>());
  });
}

DRIVER_CALL cuEventDestroy_v2(CUevent handle) {
  return Device::call(Device::Context,
                      [&](Device &device) { device.events.remove(handle); });
}

DRIVER_CALL cuEventRecord(CUevent handle, CUstream stream) {
  return Device::call(Device::Context, [&](Device &device) {
    std::shared_ptr<cuda::Event> event = device.events.at(handle);
    *event = {stream, std::nullopt};
    device.enqueue(stream,
                   [event] { event->time = std::chrono::steady_clock::now(); });
  });
}

DRIVER_CALL cuEventSynchronize(CUevent handle) {
  return Device::call(Device::Context, [&](Device &device) {
    if (const cuda::Event &event = *device.events.at(handle); !event.time)
      device.synchronize(event.stream);
  });
}

DRIVER_CALL cuEventElapsedTime_v2(float *milliseconds, CUevent start,
                                  CUevent end) {
  return Device::call(Device::Context, [&](Device &device) {
    auto first = device.events.at(start)->time;
    auto last = device.events.at(end)->time;
    if (!first || !last)
      throw cuda::Failure{CUDA_ERROR_NOT_READY};
    *milliseconds =
        std::chrono::duration<float, std::milli>(*last - *first).count();
  });
}
