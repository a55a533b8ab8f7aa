//===- GuestLibrary.cpp - Loading a library into the guest ----------------===//

#include "GuestLibrary.h"

#include "ingot/Emulator/Damage.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace mlir::ingot;

namespace {
struct LoadedSegment {
  uint64_t address;
  uint64_t bytes;
  llvm::StringRef contents;
  uint64_t protection;
};
} // namespace

template <typename ELFT>
static std::vector<LoadedSegment>
readSegments(const llvm::object::ELFFile<ELFT> &file) {
  std::vector<LoadedSegment> segments;
  for (const auto &header : takeUndamaged(file.program_headers())) {
    if (header.p_type != llvm::ELF::PT_LOAD)
      continue;
    uint64_t protection = PROT_READ;
    if (header.p_flags & llvm::ELF::PF_W)
      protection |= PROT_WRITE;
    if (header.p_flags & llvm::ELF::PF_X)
      protection |= PROT_EXEC;
    segments.push_back(
        {header.p_vaddr, header.p_memsz,
         llvm::toStringRef(takeUndamaged(file.getSegmentContents(header))),
         protection});
  }
  return segments;
}

/// Copies `segments` to new memory, and returns the address that is their 0.
static uint64_t copySegments(llvm::ArrayRef<LoadedSegment> segments,
                             GuestMemory &memory) {
  uint64_t end = 0;
  for (const LoadedSegment &segment : segments)
    end = std::max(end, segment.address + segment.bytes);
  uint64_t base = memory.allocate(end, GuestMemory::kPageBytes);
  for (const LoadedSegment &segment : segments)
    llvm::copy(segment.contents,
               memory.at(base + segment.address, segment.contents.size()));
  return base;
}

static uint64_t findAddress(llvm::object::SymbolRef symbol, uint64_t base,
                            const Guest &guest) {
  uint32_t flags = takeUndamaged(symbol.getFlags());
  if (!(flags & llvm::object::SymbolRef::SF_Undefined))
    return base + takeUndamaged(symbol.getValue());
  llvm::StringRef name = takeUndamaged(symbol.getName());
  if (name == "memcpy" || name == "memset")
    return guest.getFunction(name);
  if (flags & llvm::object::SymbolRef::SF_Weak)
    return 0;
  throw runtime::Error("the library needs '" + name.str() +
                       "', and under qemu it gets only memcpy and memset");
}

static void relocate(const llvm::object::ELFObjectFileBase &file, uint64_t base,
                     const Guest &guest, GuestMemory &memory) {
  using namespace llvm::ELF;
  for (llvm::object::ELFSectionRef section : file.sections()) {
    if (section.getType() != SHT_RELA)
      continue;
    for (llvm::object::ELFRelocationRef relocation : section.relocations()) {
      uint64_t type = relocation.getType();
      uint64_t value = takeUndamaged(relocation.getAddend());
      if (type == R_RISCV_RELATIVE)
        value += base;
      else if (llvm::is_contained({R_RISCV_32, R_RISCV_64, R_RISCV_JUMP_SLOT},
                                  type) &&
               relocation.getSymbol() != file.symbol_end())
        value += findAddress(*relocation.getSymbol(), base, guest);
      else
        reportDamage("it has a relocation of type " + std::to_string(type));
      memory.store(base + relocation.getOffset(), guest.getPointerBytes(),
                   value);
    }
  }
}

uint64_t mlir::ingot::loadGuestLibrary(const std::string &path,
                                       llvm::StringRef symbol, Guest &guest,
                                       GuestMemory &memory) {
  auto owner = takeUndamaged(llvm::object::ObjectFile::createObjectFile(path));
  std::vector<LoadedSegment> segments;
  llvm::object::ObjectFile *binary = owner.getBinary();
  if (auto *wide = llvm::dyn_cast<llvm::object::ELF64LEObjectFile>(binary))
    segments = readSegments(wide->getELFFile());
  else if (auto *narrow =
               llvm::dyn_cast<llvm::object::ELF32LEObjectFile>(binary))
    segments = readSegments(narrow->getELFFile());
  else
    reportDamage("it is not little-endian");

  const auto &file = *llvm::cast<llvm::object::ELFObjectFileBase>(binary);
  uint64_t base = copySegments(segments, memory);
  relocate(file, base, guest, memory);
  for (const LoadedSegment &segment : segments) {
    uint64_t start = llvm::alignDown(segment.address, GuestMemory::kPageBytes);
    guest.callSystem(GuestSyscall::Mprotect,
                     {base + start, segment.address + segment.bytes - start,
                      segment.protection});
  }
  for (llvm::object::SymbolRef candidate : file.getDynamicSymbolIterators())
    if (takeUndamaged(candidate.getName()) == symbol)
      return findAddress(candidate, base, guest);
  reportDamage("it lacks " + symbol.str());
}
