//===- LibraryImage.cpp - A library, loaded only to be read ---------------===//

#include "LibraryImage.h"

#include "ingot/Emulator/Damage.h"

using namespace mlir::ingot;
using namespace mlir::ingot::inspect;
using llvm::object::ELFSectionRef;
using llvm::object::SectionRef;

bool inspect::holdsWeights(SectionRef section) {
  llvm::StringRef name = takeUndamaged(section.getName());
  return name == ".lrodata" || name == ".rodata.ingot.weights";
}

static bool holdsData(ELFSectionRef section) {
  using namespace llvm::ELF;
  // A library that a C compiler linked has pointers to its constructors too.
  uint32_t type = section.getType();
  return section.getFlags() & SHF_ALLOC &&
         (type == SHT_PROGBITS || type == SHT_INIT_ARRAY ||
          type == SHT_FINI_ARRAY || type == SHT_PREINIT_ARRAY) &&
         !section.isText() && !holdsWeights(section);
}

/// An object's sections have no addresses yet. Their places in the file do as
/// well, once they are aligned.
uint64_t LibraryImage::getBase(SectionRef section) const {
  return file.isRelocatableObject()
             ? llvm::alignTo<8>(ELFSectionRef(section).getOffset()) +
                   8 * section.getIndex()
             : section.getAddress();
}

LibraryImage::LibraryImage(const llvm::object::ELFObjectFileBase &file)
    : file(file) {
  for (ELFSectionRef section : file.sections()) {
    if (!holdsData(section) || section.getSize() == 0)
      continue;
    llvm::StringRef contents = takeUndamaged(section.getContents());
    blocks[getBase(section)].assign(contents.begin(), contents.end());
  }
  for (ELFSectionRef section : file.sections())
    if (section.getType() == llvm::ELF::SHT_RELA)
      relocate(section);
}

uint64_t LibraryImage::getAddress(llvm::object::SymbolRef symbol) const {
  uint64_t value = takeUndamaged(symbol.getValue());
  llvm::object::section_iterator section = takeUndamaged(symbol.getSection());
  if (file.isRelocatableObject() && section != file.section_end())
    value += getBase(*section);
  return value;
}

void LibraryImage::relocate(SectionRef relocations) {
  using namespace llvm::ELF;
  // This also checks the table, which iterating over it would not survive.
  takeUndamaged(relocations.getContents());
  uint64_t base = 0;
  if (file.isRelocatableObject()) {
    auto section = takeUndamaged(relocations.getRelocatedSection());
    if (section == file.section_end() || !holdsData(*section))
      return;
    base = getBase(*section);
  }
  unsigned bytes = file.getBytesInAddress();
  bool isX86 = file.getEMachine() == EM_X86_64;
  uint64_t riscvWord = bytes == 8 ? R_RISCV_64 : R_RISCV_32;
  for (llvm::object::ELFRelocationRef relocation : relocations.relocations()) {
    uint64_t target = takeUndamaged(relocation.getAddend());
    uint64_t type = relocation.getType();
    if (type == (isX86 ? uint64_t{R_X86_64_64} : riscvWord) &&
        relocation.getSymbol() != file.symbol_end())
      target += getAddress(*relocation.getSymbol());
    else if (type != (isX86 ? uint64_t{R_X86_64_RELATIVE} : R_RISCV_RELATIVE))
      continue;
    pointers.emplace_back(base + relocation.getOffset(), target);
    store(pointers.back().first, bytes, target);
  }
}

char *LibraryImage::at(uint64_t address, uint64_t bytes) const {
  // An empty array may lie in a section that is empty too.
  alignas(8) static char nothing;
  if (bytes == 0)
    return &nothing;
  if (auto after = blocks.upper_bound(address); after != blocks.begin()) {
    auto &[start, block] = *std::prev(after);
    if (bytes <= block.size() && address - start <= block.size() - bytes)
      return block.data() + (address - start);
  }
  reportDamage("it points outside itself");
}

std::vector<uint64_t> LibraryImage::findPointers(uint64_t target) const {
  std::vector<uint64_t> found;
  for (auto [address, value] : pointers)
    if (value == target)
      found.push_back(address);
  return found;
}
