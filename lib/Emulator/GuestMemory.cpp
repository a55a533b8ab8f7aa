//===- GuestMemory.cpp - Memory that both processes see -------------------===//

#include "GuestMemory.h"

#include "ingot/Emulator/Damage.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <fcntl.h>

using namespace mlir::ingot;

GuestMemory::~GuestMemory() {
  for (const Block &block : llvm::make_second_range(blocks))
    munmap(block.host, block.bytes);
}

uint64_t GuestMemory::allocate(uint64_t bytes, uint64_t alignment) {
  // The file would take any size, and the process die once it was touched.
  unsigned pointerBits = 8 * guest.getPointerBytes();
  uint64_t physicalBytes = sysconf(_SC_PHYS_PAGES) * kPageBytes;
  if (bytes > physicalBytes || !llvm::isUIntN(pointerBits - 1, bytes))
    throw runtime::Error("the emulated process cannot allocate " +
                         std::to_string(bytes) + " bytes");
  uint64_t mapped = llvm::alignTo(std::max<uint64_t>(bytes, 1), kPageBytes);
  uint64_t offset = std::exchange(fileBytes, fileBytes + mapped);
  checkSystemCall(ftruncate(file.get(), static_cast<off_t>(fileBytes)) == 0);

  // These flags have the same values on RISC-V, where a 32-bit process gives
  // the offset in pages.
  uint64_t start =
      kPageBytes + guest.callSystem(GuestSyscall::Mmap,
                                    {0, mapped + 2 * kPageBytes, PROT_NONE,
                                     MAP_PRIVATE | MAP_ANONYMOUS, ~0ULL, 0});
  guest.callSystem(GuestSyscall::Mmap,
                   {start, mapped, PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_FIXED, static_cast<uint64_t>(file.get()),
                    pointerBits == 32 ? offset / kPageBytes : offset});
  void *host = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_SHARED,
                    file.get(), static_cast<off_t>(offset));
  checkSystemCall(host != MAP_FAILED);
  blocks[start] = {static_cast<char *>(host), mapped, offset};
  return llvm::alignDown(start + mapped - bytes, alignment);
}

uint64_t GuestMemory::allocateUnwritten(uint64_t bytes, uint64_t alignment) {
  uint64_t address = allocate(bytes, alignment);
  std::fill_n(at(address, bytes), bytes, '\xFF');
  return address;
}

std::map<uint64_t, GuestMemory::Block>::const_iterator
GuestMemory::find(uint64_t address) const {
  auto next = blocks.upper_bound(address);
  return next == blocks.begin() ? blocks.end() : std::prev(next);
}

void GuestMemory::release(uint64_t address) {
  auto [start, block] = *find(address);
  blocks.erase(start);
  munmap(block.host, block.bytes);
  fallocate(file.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
            static_cast<off_t>(block.fileOffset),
            static_cast<off_t>(block.bytes));
  guest.callSystem(GuestSyscall::Munmap,
                   {start - kPageBytes, block.bytes + 2 * kPageBytes});
}

void GuestMemory::releaseSince(uint64_t mark) {
  for (const auto &[start, block] : llvm::make_early_inc_range(blocks))
    if (block.fileOffset >= mark)
      release(start);
}

char *GuestMemory::at(uint64_t address, uint64_t bytes) const {
  if (auto found = find(address); found != blocks.end()) {
    const auto &[start, block] = *found;
    if (bytes <= block.bytes && address - start <= block.bytes - bytes)
      return block.host + (address - start);
  }
  reportDamage("it points outside itself");
}

uint64_t GuestMemory::copyIn(const void *data, uint64_t bytes) {
  uint64_t address = allocate(bytes);
  std::copy_n(static_cast<const char *>(data), bytes, at(address, bytes));
  return address;
}

void GuestMemory::copyOut(uint64_t address, uint64_t bytes, void *data) const {
  std::copy_n(at(address, bytes), bytes, static_cast<char *>(data));
}

uint64_t GuestMemory::copyInWords(llvm::ArrayRef<uint64_t> words) {
  unsigned bytes = guest.getPointerBytes();
  uint64_t address = allocate(words.size() * bytes);
  for (auto [index, word] : llvm::enumerate(words))
    store(address + index * bytes, bytes, word);
  return address;
}
