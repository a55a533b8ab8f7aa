//===- EmulatedModel.cpp - A RISC-V library, run through qemu -------------===//

#include "ingot/Emulator/EmulatedModel.h"

#include "GuestDescriptor.h"
#include "GuestExecutor.h"
#include "GuestLibrary.h"
#include "ingot/Runtime/Tensor.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::ingot;

/// What the model must write before it reads starts as NaNs, and not as zeros
/// that would hide a fault.
static constexpr char kUnwrittenByte = '\xFF';

class EmulatedModel::Proxy {
public:
  Proxy(const std::string &path, const std::string &name, Qemu emulator,
        FileDescriptor sharedFile, bool countsInstructions);
  Proxy(const Proxy &) = delete;
  ~Proxy() { current = nullptr; }

  size_t getArenaBytes(const int64_t *dims, int32_t workers);
  int getOutputShapes(const int64_t *dims, int64_t *sizes);
  int run(size_t arenaBytes, const int64_t *dims, const void *const *inputs,
          void *const *outputs, const ingot_executor *hostExecutor);
  const char *getErrorString(int code);

  static inline Proxy *current = nullptr;

  Qemu qemu;
  Guest guest;
  GuestMemory memory;
  GuestExecutor executor;
  GuestDescriptor model;
  uint64_t instructions = 0;

private:
  size_t countOutputAxes() const;

  uint64_t copyInDimensions(const int64_t *dims) {
    return memory.copyIn(dims, model.data.dimension_count * sizeof *dims);
  }

  uint64_t allocateUnwritten(uint64_t bytes, uint64_t alignment) {
    uint64_t address = memory.allocate(bytes, alignment);
    std::fill_n(memory.at(address, bytes), bytes, kUnwrittenByte);
    return address;
  }

  /// Releases what the last call allocated.
  void startCall() { memory.releaseSince(lasting); }

  /// The mark after which all blocks are those of one call.
  uint64_t lasting;
};

EmulatedModel::Proxy::Proxy(const std::string &path, const std::string &name,
                            Qemu emulator, FileDescriptor sharedFile,
                            bool countsInstructions)
    : qemu(std::move(emulator)), guest(qemu, countsInstructions),
      memory(guest, std::move(sharedFile)), executor(guest, memory),
      model(
          memory, qemu.pointerBytes,
          guest.call(
              loadGuestLibrary(path, name + "_descriptor", guest, memory), {})),
      lasting(memory.getMark()) {
  assert(!current && "only one model can be emulated at a time");
  current = this;
  model.data.arena_bytes = [](const int64_t *dims, int32_t workers) {
    return current->getArenaBytes(dims, workers);
  };
  model.data.output_shapes = [](const int64_t *dims, int64_t *sizes) {
    return current->getOutputShapes(dims, sizes);
  };
  model.data.run = [](void *, size_t arenaBytes, const int64_t *dims,
                      const void *const *inputs, void *const *outputs,
                      const ingot_executor *hostExecutor) {
    return current->run(arenaBytes, dims, inputs, outputs, hostExecutor);
  };
  model.data.error_string = [](int code) {
    return current->getErrorString(code);
  };
}

size_t EmulatedModel::Proxy::countOutputAxes() const {
  size_t axes = 0;
  for (const ingot_tensor *port :
       llvm::ArrayRef(model.data.outputs, model.data.output_count))
    axes += port->rank;
  return axes;
}

size_t EmulatedModel::Proxy::getArenaBytes(const int64_t *dims,
                                           int32_t workers) {
  startCall();
  return guest.call(model.arenaBytes,
                    {copyInDimensions(dims), static_cast<uint64_t>(workers)});
}

int EmulatedModel::Proxy::getOutputShapes(const int64_t *dims, int64_t *sizes) {
  startCall();
  uint64_t bytes = countOutputAxes() * sizeof *sizes;
  uint64_t results = memory.allocate(bytes);
  uint64_t status =
      guest.call(model.outputShapes, {copyInDimensions(dims), results});
  std::copy_n(memory.at(results, bytes), bytes,
              reinterpret_cast<char *>(sizes));
  return static_cast<int>(status);
}

static size_t countInputBytes(const ingot_tensor &port, const int64_t *dims) {
  runtime::Shape shape(port.shape, port.shape + port.rank);
  for (auto [axis, size] : llvm::enumerate(shape))
    if (size == INGOT_DYNAMIC)
      size = dims[port.dimensions[axis]];
  return countBytes(runtime::ElementType::get(port.type), shape);
}

int EmulatedModel::Proxy::run(size_t arenaBytes, const int64_t *dims,
                              const void *const *inputs, void *const *outputs,
                              const ingot_executor *hostExecutor) {
  runtime::Shape sizes(countOutputAxes());
  if (int status = getOutputShapes(dims, sizes.data()))
    return status;
  uint64_t threads = hostExecutor ? executor.prepare(hostExecutor->workers) : 0;

  std::vector<uint64_t> sources, destinations, outputBytes;
  for (int32_t i = 0; i < model.data.input_count; ++i)
    sources.push_back(
        memory.copyIn(inputs[i], countInputBytes(*model.data.inputs[i], dims)));
  auto next = sizes.begin();
  for (int32_t i = 0; i < model.data.output_count; ++i) {
    const ingot_tensor &port = *model.data.outputs[i];
    outputBytes.push_back(countBytes(runtime::ElementType::get(port.type),
                                     {next, next + port.rank}));
    destinations.push_back(allocateUnwritten(outputBytes.back(), 1));
    next += port.rank;
  }

  uint64_t status = guest.call(
      model.run,
      {allocateUnwritten(arenaBytes, INGOT_ARENA_ALIGNMENT), arenaBytes,
       copyInDimensions(dims), memory.copyInWords(sources),
       memory.copyInWords(destinations), threads});
  instructions = guest.getInstructions();
  for (auto [index, address, bytes] :
       llvm::enumerate(destinations, outputBytes))
    std::copy_n(memory.at(address, bytes), bytes,
                static_cast<char *>(outputs[index]));
  return static_cast<int>(status);
}

const char *EmulatedModel::Proxy::getErrorString(int code) {
  return memory.getString(
      guest.call(model.errorString, {static_cast<uint64_t>(code)}));
}

EmulatedModel::EmulatedModel(const std::string &path, const std::string &name,
                             const EmulatorOptions &options)
    : proxy(std::make_unique<Proxy>(path, name, Qemu::forFile(path, options),
                                    FileDescriptor::inMemory(""),
                                    options.countsInstructions)) {}

EmulatedModel::~EmulatedModel() = default;

const ingot_descriptor &EmulatedModel::getDescriptor() const {
  return proxy->model.data;
}

int64_t EmulatedModel::getVlen() const { return proxy->qemu.vlen; }

uint64_t EmulatedModel::getInstructions() const { return proxy->instructions; }
