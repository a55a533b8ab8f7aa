//===- EmulatedModel.cpp - A RISC-V library, run through qemu -------------===//

#include "ingot/Emulator/EmulatedModel.h"

#include "GuestAllocator.h"
#include "GuestExecutor.h"
#include "GuestLibrary.h"
#include "ingot/Emulator/GuestDescriptor.h"
#include "ingot/Runtime/Tensor.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::ingot;

class EmulatedModel::Proxy {
public:
  Proxy(const std::string &path, const std::string &name,
        const EmulatorOptions &options, FileDescriptor sharedFile);
  Proxy(const Proxy &) = delete;
  ~Proxy() { current = nullptr; }

  const ingot_descriptor &getDescriptor() const { return model.data; }
  int64_t getVlen() const { return qemu.vlen; }
  uint64_t getInstructions() const { return instructions; }

private:
  /// The functions of the descriptor. `run` serves for `run_ex` too.
  size_t getArenaBytes(const int64_t *dims, int32_t workers);
  int getOutputShapes(const int64_t *dims, int64_t *sizes);
  int run(const ingot_call &call);
  const char *getErrorString(int code);

  uint64_t copyInDimensions(const int64_t *dims);
  uint64_t copyInInputs(const ingot_call &call);
  uint64_t allocateOutputs(llvm::ArrayRef<int64_t> sizes);
  void copyOutOutputs(uint64_t outputs, llvm::ArrayRef<int64_t> sizes,
                      const ingot_call &call);

  static inline Proxy *current = nullptr;

  Qemu qemu;
  Guest guest;
  GuestMemory memory;
  GuestExecutor executor;
  GuestAllocator allocator;
  GuestDescriptor model;
  /// Younger blocks than this belong to one call, and go at the next.
  uint64_t lasting;
  size_t outputAxes = 0;
  uint64_t instructions = 0;
};

EmulatedModel::Proxy::Proxy(const std::string &path, const std::string &name,
                            const EmulatorOptions &options,
                            FileDescriptor sharedFile)
    : qemu(Qemu::forFile(path, options)),
      guest(qemu, options.countsInstructions),
      memory(guest, std::move(sharedFile)), executor(guest, memory),
      allocator(guest, memory),
      model(
          memory, qemu.pointerBytes,
          guest.call(
              loadGuestLibrary(path, name + "_descriptor", guest, memory), {})),
      lasting(memory.getMark()) {
  assert(!current && "only one model can be emulated at a time");
  current = this;
  for (int32_t i = 0; i < model.data.output_count; ++i)
    outputAxes += model.data.outputs[i]->rank;

  model.data.arena_bytes = [](const int64_t *dims, int32_t workers) {
    return current->getArenaBytes(dims, workers);
  };
  model.data.output_shapes = [](const int64_t *dims, int64_t *sizes) {
    return current->getOutputShapes(dims, sizes);
  };
  model.data.run = [](void *, size_t arenaBytes, const int64_t *dims,
                      const void *const *inputs, void *const *outputs,
                      const ingot_executor *threads) {
    return current->run({.arena_bytes = arenaBytes,
                         .dims = dims,
                         .inputs = inputs,
                         .outputs = const_cast<void **>(outputs),
                         .executor = threads});
  };
  model.data.error_string = [](int code) {
    return current->getErrorString(code);
  };
  if (model.runEx)
    model.data.run_ex = [](const ingot_call *call) {
      return current->run(*call);
    };
}

uint64_t EmulatedModel::Proxy::copyInDimensions(const int64_t *dims) {
  return memory.copyIn(dims, model.data.dimension_count * sizeof *dims);
}

size_t EmulatedModel::Proxy::getArenaBytes(const int64_t *dims,
                                           int32_t workers) {
  memory.releaseSince(lasting);
  return guest.call(model.arenaBytes,
                    {copyInDimensions(dims), static_cast<uint64_t>(workers)});
}

int EmulatedModel::Proxy::getOutputShapes(const int64_t *dims, int64_t *sizes) {
  memory.releaseSince(lasting);
  uint64_t results = memory.allocate(outputAxes * sizeof *sizes);
  uint64_t status =
      guest.call(model.outputShapes, {copyInDimensions(dims), results});
  memory.copyOut(results, outputAxes * sizeof *sizes, sizes);
  return static_cast<int>(status);
}

static size_t countPortBytes(const ingot_tensor &port,
                             llvm::ArrayRef<int64_t> shape) {
  return countBytes(runtime::ElementType::get(port.type), shape.vec());
}

uint64_t EmulatedModel::Proxy::copyInInputs(const ingot_call &call) {
  std::vector<uint64_t> inputs;
  for (int32_t i = 0; i < model.data.input_count; ++i) {
    const ingot_tensor &port = *model.data.inputs[i];
    runtime::Shape shape(port.shape, port.shape + port.rank);
    for (auto [axis, size] : llvm::enumerate(shape))
      if (size == INGOT_DYNAMIC)
        size = call.dims[port.dimensions[axis]];
    inputs.push_back(
        memory.copyIn(call.inputs[i], countPortBytes(port, shape)));
  }
  return memory.copyInWords(inputs);
}

uint64_t EmulatedModel::Proxy::allocateOutputs(llvm::ArrayRef<int64_t> sizes) {
  std::vector<uint64_t> outputs(model.data.output_count);
  for (auto [index, output] : llvm::enumerate(outputs)) {
    const ingot_tensor &port = *model.data.outputs[index];
    if (!port.allocated)
      output = memory.allocateUnwritten(
          countPortBytes(port, sizes.take_front(port.rank)));
    sizes = sizes.drop_front(port.rank);
  }
  return memory.copyInWords(outputs);
}

void EmulatedModel::Proxy::copyOutOutputs(uint64_t outputs,
                                          llvm::ArrayRef<int64_t> sizes,
                                          const ingot_call &call) {
  for (int32_t i = 0; i < model.data.output_count; ++i) {
    const ingot_tensor &port = *model.data.outputs[i];
    size_t bytes = countPortBytes(port, sizes.take_front(port.rank));
    sizes = sizes.drop_front(port.rank);
    uint64_t output = memory.load(outputs + uint64_t{qemu.pointerBytes} * i,
                                  qemu.pointerBytes);
    if (port.allocated) {
      call.outputs[i] = call.allocator->allocate(call.allocator->self,
                                                 std::max<size_t>(bytes, 1));
      if (!call.outputs[i])
        throw std::bad_alloc();
    }
    memory.copyOut(output, bytes, call.outputs[i]);
    if (port.allocated)
      allocator.release(output);
  }
}

int EmulatedModel::Proxy::run(const ingot_call &call) {
  runtime::Shape sizes(outputAxes);
  if (int status = getOutputShapes(call.dims, sizes.data()))
    return status;
  uint64_t arena =
      memory.allocateUnwritten(call.arena_bytes, INGOT_ARENA_ALIGNMENT);
  uint64_t dims = copyInDimensions(call.dims);
  uint64_t inputs = copyInInputs(call);
  uint64_t outputs = allocateOutputs(sizes);
  uint64_t threads =
      call.executor ? executor.prepare(call.executor->workers) : 0;

  uint64_t status = 0;
  if (call.allocator) {
    uint64_t sizeBytes = outputAxes * sizeof(int64_t);
    uint64_t results = memory.allocate(sizeBytes);
    // Each member of the struct is as wide as a pointer.
    uint64_t structBytes = sizeof call / sizeof(void *) * qemu.pointerBytes;
    status = guest.call(
        model.runEx, memory.copyInWords({structBytes, arena, call.arena_bytes,
                                         dims, inputs, outputs, results,
                                         threads, allocator.getAddress()}));
    memory.copyOut(results, sizeBytes, sizes.data());
    llvm::copy(sizes, call.output_sizes);
  } else {
    status = guest.call(
        model.run, {arena, call.arena_bytes, dims, inputs, outputs, threads});
  }
  instructions = guest.getInstructions();
  if (static_cast<int>(status) == INGOT_OK)
    copyOutOutputs(outputs, sizes, call);
  allocator.checkForLeaks();
  return static_cast<int>(status);
}

const char *EmulatedModel::Proxy::getErrorString(int code) {
  return memory.getString(
      guest.call(model.errorString, {static_cast<uint64_t>(code)}));
}

EmulatedModel::EmulatedModel(const std::string &path, const std::string &name,
                             const EmulatorOptions &options)
    : proxy(std::make_unique<Proxy>(path, name, options,
                                    FileDescriptor::inMemory(""))) {}

EmulatedModel::~EmulatedModel() = default;

const ingot_descriptor &EmulatedModel::getDescriptor() const {
  return proxy->getDescriptor();
}

int64_t EmulatedModel::getVlen() const { return proxy->getVlen(); }

uint64_t EmulatedModel::getInstructions() const {
  return proxy->getInstructions();
}
