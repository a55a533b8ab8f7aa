//===- GuestAllocator.cpp - An allocator that keeps count -----------------===//

#include "GuestAllocator.h"

using namespace mlir::ingot;

/// The least that Abi.h promises, so that a model cannot come to rely on more.
static constexpr uint64_t kBlockAlignment = 8;

GuestAllocator::GuestAllocator(Guest &guest, GuestMemory &memory)
    : memory(memory) {
  uint64_t allocateBlock = guest.addCallback(
      [this](Guest::Registers arguments) { return allocate(arguments[1]); });
  uint64_t releaseBlock = guest.addCallback([this](Guest::Registers arguments) {
    release(arguments[1]);
    return 0;
  });
  address = memory.copyInWords({/*self=*/0, allocateBlock, releaseBlock});
}

uint64_t GuestAllocator::allocate(uint64_t bytes) {
  try {
    return *held.insert(memory.allocateUnwritten(bytes, kBlockAlignment)).first;
  } catch (const runtime::Error &) {
    // The model returns the error, and must release its other blocks first.
    return 0;
  }
}

void GuestAllocator::release(uint64_t block) {
  if (!held.erase(block))
    throw runtime::Error("the model released a block that it did not hold");
  memory.release(block);
}

void GuestAllocator::checkForLeaks() const {
  if (!held.empty())
    throw runtime::Error("the model leaked " + std::to_string(held.size()) +
                         " of its blocks");
}
