//===- WeightsObject.cpp - An object file of weights alone ----------------===//

#include "WeightsObject.h"

#include "ingot/Dialect/Weights.h"
#include "llvm/BinaryFormat/ELF.h"

using namespace mlir;
using namespace mlir::ingot;

static constexpr uint64_t kWeightAlignment = 64;

/// A kernel may load a whole vector that starts within the last weight.
static constexpr uint64_t kReadableTailBytes = 64;

/// Linkers keep this section out of the way of code and data, which can then
/// reach each other with 32-bit offsets however large the weights are.
static constexpr StringLiteral kWeightsSection = ".lrodata";

int64_t ingot::countWeightBytes(const Model &model) {
  uint64_t bytes = 0;
  for (WeightAttr weight : model.weights)
    bytes += llvm::alignTo(getPackedBytes(weight), kWeightAlignment);
  return static_cast<int64_t>(bytes);
}

template <typename T>
static void writeRaw(raw_ostream &os, const T &value) {
  os.write(reinterpret_cast<const char *>(&value), sizeof value);
}

LogicalResult ingot::writeWeightsObject(const Model &model, raw_ostream &os) {
  using namespace llvm::ELF;
  enum SectionIndex : uint8_t { Null, Weights, Symbols, Strings, SectionCount };

  std::string strings(1, '\0');
  auto addString = [&](StringRef text) {
    auto offset = static_cast<Elf64_Word>(strings.size());
    strings.append(text).push_back('\0');
    return offset;
  };

  uint64_t weightBytes = countWeightBytes(model) + kReadableTailBytes;
  Elf64_Sym symbols[2] = {{},
                          {.st_name = addString(model.getWeightsSymbol()),
                           .st_other = STV_HIDDEN,
                           .st_shndx = Weights,
                           .st_size = weightBytes}};
  symbols[1].setBindingAndType(STB_GLOBAL, STT_OBJECT);

  // The file holds its header, the weights, the section headers, the symbols
  // and the strings.
  static_assert(sizeof(Elf64_Ehdr) % kWeightAlignment == 0);
  Elf64_Shdr sections[SectionCount] = {};
  uint64_t sectionsOffset = sizeof(Elf64_Ehdr) + weightBytes;
  uint64_t symbolsOffset = sectionsOffset + sizeof sections;
  sections[Weights] = {.sh_name = addString(kWeightsSection),
                       .sh_type = SHT_PROGBITS,
                       .sh_flags = SHF_ALLOC | SHF_X86_64_LARGE,
                       .sh_offset = sizeof(Elf64_Ehdr),
                       .sh_size = weightBytes,
                       .sh_addralign = kWeightAlignment};
  sections[Symbols] = {.sh_name = addString(".symtab"),
                       .sh_type = SHT_SYMTAB,
                       .sh_offset = symbolsOffset,
                       .sh_size = sizeof symbols,
                       .sh_link = Strings,
                       .sh_info = 1,
                       .sh_addralign = alignof(Elf64_Sym),
                       .sh_entsize = sizeof(Elf64_Sym)};
  sections[Strings] = {.sh_name = addString(".strtab"),
                       .sh_type = SHT_STRTAB,
                       .sh_offset = symbolsOffset + sizeof symbols,
                       .sh_size = strings.size(),
                       .sh_addralign = 1};

  writeRaw(os, Elf64_Ehdr{.e_ident = {0x7F, 'E', 'L', 'F', ELFCLASS64,
                                      ELFDATA2LSB, EV_CURRENT},
                          .e_type = ET_REL,
                          .e_machine = EM_X86_64,
                          .e_version = EV_CURRENT,
                          .e_shoff = sectionsOffset,
                          .e_ehsize = sizeof(Elf64_Ehdr),
                          .e_shentsize = sizeof(Elf64_Shdr),
                          .e_shnum = SectionCount,
                          .e_shstrndx = Strings});
  for (WeightAttr weight : model.weights) {
    if (failed(writePacked(weight, model.loc, os)))
      return failure();
    uint64_t bytes = getPackedBytes(weight);
    os.write_zeros(llvm::alignTo(bytes, kWeightAlignment) - bytes);
  }
  os.write_zeros(kReadableTailBytes);
  writeRaw(os, sections);
  writeRaw(os, symbols);
  os << strings;
  return success();
}
