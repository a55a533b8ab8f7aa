//===- GuestDescriptor.cpp - A guest's descriptor, for the host -----------===//

#include "ingot/Emulator/GuestDescriptor.h"

#include "llvm/Support/MathExtras.h"

#include <utility>

using namespace mlir::ingot;

namespace {
/// Reads the members of a struct of Abi.h in order. On every target each is
/// aligned to its size.
struct MemberReader {
  uint64_t read(unsigned bytes) {
    address = llvm::alignTo(address, bytes) + bytes;
    return memory.load(address - bytes, bytes);
  }
  int32_t readInt32() { return static_cast<int32_t>(read(sizeof(int32_t))); }
  int64_t readInt64() { return static_cast<int64_t>(read(sizeof(int64_t))); }
  uint64_t readPointer() { return read(pointerBytes); }
  const char *readString() { return memory.getString(readPointer()); }

  /// Reads a pointer to `count` numbers, or a null one.
  template <typename T>
  const T *readArray(int32_t count) {
    uint64_t first = readPointer();
    return first ? reinterpret_cast<T *>(memory.at(first, count * sizeof(T)))
                 : nullptr;
  }

  /// Reads a pointer to a struct that `readMembers` reads, or a null one.
  template <typename T>
  const T *readStruct(T (*readMembers)(MemberReader)) {
    MemberReader members = follow();
    return members.address ? new (storage) T(readMembers(members)) : nullptr;
  }

  /// Reads a pointer to `count` pointers to structs.
  template <typename T>
  const T *const *readList(int32_t count, T (*readMembers)(MemberReader)) {
    MemberReader items = follow();
    memory.at(items.address, uint64_t{pointerBytes} * count);
    const T **list = storage.Allocate<const T *>(count);
    for (int32_t i = 0; i < count; ++i)
      list[i] = new (storage) T(readMembers(items.follow()));
    return list;
  }

  MemberReader follow() {
    return {memory, storage, pointerBytes, readPointer()};
  }

  const AddressSpace &memory;
  llvm::BumpPtrAllocator &storage;
  unsigned pointerBytes;
  uint64_t address;
};
} // namespace

static ingot_quantization readGuestQuantization(MemberReader members) {
  ingot_quantization result = {members.readInt32(), members.readInt32()};
  result.scales = members.readArray<double>(result.count);
  result.zero_points = members.readArray<int64_t>(result.count);
  return result;
}

template <bool HasAllocated>
static ingot_tensor readGuestTensor(MemberReader members) {
  ingot_tensor result = {members.readString(), members.readInt32(),
                         members.readInt32()};
  result.shape = members.readArray<int64_t>(result.rank);
  result.dimensions = members.readArray<int32_t>(result.rank);
  result.quantization = members.readStruct(readGuestQuantization);
  result.allocated = HasAllocated ? members.readInt32() : 0;
  return result;
}

template <bool HasStored>
static ingot_dimension readGuestDimension(MemberReader members) {
  return {members.readString(), members.readInt64(), members.readInt64(),
          HasStored ? members.readInt64() : -1};
}

GuestDescriptor::GuestDescriptor(const AddressSpace &memory,
                                 unsigned pointerBytes, uint64_t address) {
  MemberReader members{memory, storage, pointerBytes, address};
  data = {members.readInt32(), members.readInt32(),  members.readInt32(),
          members.readInt32(), members.readString(), members.readString(),
          members.readString()};
  version = std::exchange(data.version, INGOT_ABI_VERSION);
  auto *readTensor =
      version >= 2 ? readGuestTensor<true> : readGuestTensor<false>;
  auto *readDimension =
      version >= 3 ? readGuestDimension<true> : readGuestDimension<false>;
  data.inputs = members.readList(data.input_count, readTensor);
  data.outputs = members.readList(data.output_count, readTensor);
  data.dimensions = members.readList(data.dimension_count, readDimension);
  arenaBytes = members.readPointer();
  outputShapes = members.readPointer();
  run = members.readPointer();
  errorString = members.readPointer();
  runEx = version >= 2 ? members.readPointer() : 0;
  if (version < 3)
    return;
  if (MemberReader gpu = members.follow(); gpu.address)
    gpuArchitecture = gpu.readString();
}
