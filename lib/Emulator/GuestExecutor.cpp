//===- GuestExecutor.cpp - Threads for an emulated model ------------------===//

#include "GuestExecutor.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir::ingot;

GuestExecutor::GuestExecutor(Guest &guest, GuestMemory &memory)
    : guest(guest), memory(memory) {
  uint64_t parallelFor = guest.addCallback([this](Guest::Registers arguments) {
    runInParallel(arguments);
    return 0;
  });
  address = memory.copyInWords({/*self=*/0, /*workers=*/1, parallelFor});
}

uint64_t GuestExecutor::prepare(int32_t workers) {
  threads = std::min<size_t>(workers, Guest::kMaxThreads);
  while (guest.getThreads() < threads)
    guest.addThread();
  memory.store(address + guest.getPointerBytes(), sizeof workers, workers);
  return address;
}

void GuestExecutor::runInParallel(Guest::Registers arguments) {
  // On a 32-bit core an int64_t takes two registers, the low half first.
  bool isPaired = guest.getPointerBytes() == 4;
  uint64_t task = arguments[1];
  uint64_t count = arguments[3] | (isPaired ? arguments[4] << 32 : 0);
  uint64_t shares = std::min<uint64_t>(count, threads);
  for (uint64_t worker = 0; worker < shares; ++worker) {
    llvm::SmallVector<uint64_t> registers = {arguments[2]};
    for (uint64_t share : {worker, worker + 1}) {
      uint64_t bound =
          share * (count / shares) + std::min(share, count % shares);
      registers.push_back(bound);
      if (isPaired)
        registers.push_back(llvm::Hi_32(bound));
    }
    registers.push_back(worker);
    guest.startCall(worker, task, registers);
  }
  for (uint64_t worker = 0; worker < shares; ++worker)
    guest.finishCall(worker);
}
