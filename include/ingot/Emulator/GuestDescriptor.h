//===- GuestDescriptor.h - A guest's descriptor, for the host ---*- C++ -*-===//

#ifndef INGOT_EMULATOR_GUESTDESCRIPTOR_H
#define INGOT_EMULATOR_GUESTDESCRIPTOR_H

#include "ingot/Emulator/AddressSpace.h"
#include "ingot/Runtime/Abi.h"
#include "llvm/Support/Allocator.h"

namespace mlir::ingot {

/// The `ingot_descriptor` of a model in another address space, whose pointers
/// may be narrower than the host's.
class GuestDescriptor {
public:
  /// Reads the descriptor at `address`. The result points into `memory`.
  GuestDescriptor(const AddressSpace &memory, unsigned pointerBytes,
                  uint64_t address);

  /// All but the functions, which are null, in the form of today's version.
  ingot_descriptor data = {};
  /// The version that the model was compiled with.
  int32_t version;
  /// Null unless the model is for a GPU.
  const char *gpuArchitecture = nullptr;

  /// The guest's addresses of the functions.
  uint64_t arenaBytes;
  uint64_t outputShapes;
  uint64_t run;
  uint64_t errorString;
  /// 0 unless the model needs an allocator.
  uint64_t runEx;

private:
  llvm::BumpPtrAllocator storage;
};

} // namespace mlir::ingot

#endif // INGOT_EMULATOR_GUESTDESCRIPTOR_H
