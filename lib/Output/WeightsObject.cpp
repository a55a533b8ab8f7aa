//===- WeightsObject.cpp - An object file of weights alone ----------------===//

#include "WeightsObject.h"

#include "ingot/Dialect/Weights.h"
#include "llvm/Object/ELFTypes.h"

using namespace mlir;
using namespace mlir::ingot;

static constexpr uint64_t kWeightAlignment = 64;

/// A kernel may load a whole vector that starts within the last weight.
static constexpr uint64_t kReadableTailBytes = 64;

static StringRef getWeightsSection(const Target &target) {
  // x86 linkers keep .lrodata out of the way of code and data, which can then
  // reach each other with 32-bit offsets however large the weights are. RISC-V
  // has no such section, and every firmware's linker script places .rodata.*.
  return target.isRISCV() ? ".rodata.ingot.weights" : ".lrodata";
}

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

/// Writes an object for the architecture and the ABI of the object `code`.
template <typename ELFT>
static LogicalResult writeObjectLike(StringRef code, const Model &model,
                                     raw_ostream &os) {
  using namespace llvm::ELF;
  enum SectionIndex : uint8_t { Null, Weights, Symbols, Strings, SectionCount };

  typename ELFT::Ehdr header;
  llvm::copy(code.take_front(sizeof header), reinterpret_cast<char *>(&header));

  std::string strings(1, '\0');
  auto addString = [&](StringRef text) {
    auto offset = static_cast<uint32_t>(strings.size());
    strings.append(text).push_back('\0');
    return offset;
  };

  uint64_t weightBytes = countWeightBytes(model) + kReadableTailBytes;
  if (!ELFT::Is64Bits && weightBytes > INT32_MAX)
    return emitError(model.loc, "the weights take ")
           << weightBytes << " bytes, which is too much for 32-bit addresses";
  typename ELFT::Sym symbols[2] = {};
  symbols[1].st_name = addString(model.getWeightsSymbol());
  symbols[1].st_shndx = Weights;
  symbols[1].st_size = weightBytes;
  symbols[1].setBindingAndType(STB_GLOBAL, STT_OBJECT);
  symbols[1].setVisibility(STV_HIDDEN);

  // The file holds its header, the weights, the section headers, the symbols
  // and the strings.
  typename ELFT::Shdr sections[SectionCount] = {};
  auto define = [&](SectionIndex index, StringRef name, uint32_t type,
                    uint64_t offset, uint64_t alignment) {
    sections[index].sh_name = addString(name);
    sections[index].sh_type = type;
    sections[index].sh_offset = offset;
    sections[index].sh_addralign = alignment;
  };
  static_assert(sizeof header <= kWeightAlignment);
  uint64_t sectionsOffset = kWeightAlignment + weightBytes;
  uint64_t symbolsOffset = sectionsOffset + sizeof sections;
  define(Weights, getWeightsSection(model.target), SHT_PROGBITS,
         kWeightAlignment, kWeightAlignment);
  sections[Weights].sh_size = weightBytes;
  sections[Weights].sh_flags =
      SHF_ALLOC | (header.e_machine == EM_X86_64 ? SHF_X86_64_LARGE : 0U);
  define(Symbols, ".symtab", SHT_SYMTAB, symbolsOffset,
         sizeof(typename ELFT::uint));
  sections[Symbols].sh_size = sizeof symbols;
  sections[Symbols].sh_link = Strings;
  sections[Symbols].sh_info = 1;
  sections[Symbols].sh_entsize = sizeof symbols[0];
  define(Strings, ".strtab", SHT_STRTAB, symbolsOffset + sizeof symbols, 1);
  sections[Strings].sh_size = strings.size();

  header.e_shoff = sectionsOffset;
  header.e_shnum = SectionCount;
  header.e_shstrndx = Strings;
  writeRaw(os, header);
  os.write_zeros(kWeightAlignment - sizeof header);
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

LogicalResult ingot::writeWeightsObject(const Model &model, StringRef code,
                                        raw_ostream &os) {
  if (model.target.pointerBits == 32)
    return writeObjectLike<llvm::object::ELF32LE>(code, model, os);
  return writeObjectLike<llvm::object::ELF64LE>(code, model, os);
}
