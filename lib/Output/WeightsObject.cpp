//===- WeightsObject.cpp - The section of weights -------------------------===//
//
// A linker holds all of its input and all of its output in memory. So it is
// given a stub, and the weights are inserted as its output is copied.
//
//===----------------------------------------------------------------------===//

#include "WeightsObject.h"

#include "ingot/Dialect/Weights.h"
#include "llvm/Object/ELF.h"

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

/// Writes an object for the architecture and the ABI of the object `code`. Its
/// section is only the tail that follows the weights.
template <typename ELFT>
static LogicalResult writeStubLike(StringRef code, const Model &model,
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

  // The file holds its header, the tail, the section headers, the symbols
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
  uint64_t sectionsOffset = kWeightAlignment + kReadableTailBytes;
  uint64_t symbolsOffset = sectionsOffset + sizeof sections;
  define(Weights, getWeightsSection(model.target), SHT_PROGBITS,
         kWeightAlignment, kWeightAlignment);
  sections[Weights].sh_size = kReadableTailBytes;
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
  os.write_zeros(sectionsOffset - sizeof header);
  writeRaw(os, sections);
  writeRaw(os, symbols);
  os << strings;
  return success();
}

LogicalResult ingot::writeWeightsStub(const Model &model, StringRef code,
                                      raw_ostream &os) {
  if (model.target.pointerBits == 32)
    return writeStubLike<llvm::object::ELF32LE>(code, model, os);
  return writeStubLike<llvm::object::ELF64LE>(code, model, os);
}

/// Rewrites the headers of `image` as if the weights stood before the stub, and
/// returns the offset at which they belong.
template <typename ELFT>
static FailureOr<uint64_t> makeRoomForWeights(const Model &model,
                                              MutableArrayRef<char> image) {
  auto file = llvm::cantFail(llvm::object::ELFFile<ELFT>::create(
      StringRef(image.data(), image.size())));
  auto sections = llvm::cantFail(file.sections());
  const auto *stub = llvm::find_if(sections, [&](const auto &section) {
    return llvm::cantFail(file.getSectionName(section)) ==
           getWeightsSection(model.target);
  });
  if (stub == sections.end() || llvm::any_of(sections, [&](const auto &other) {
        return other.sh_addr > stub->sh_addr;
      }))
    return emitError(model.loc, "cannot link: the weights do not come last");

  uint64_t place = stub->sh_offset;
  auto grow = [bytes = countWeightBytes(model)]<typename T>(const T &field) {
    const_cast<T &>(field) += bytes;
  };
  for (const auto &segment : llvm::cantFail(file.program_headers())) {
    if (segment.p_offset > place) {
      grow(segment.p_offset);
    } else if (segment.p_offset + segment.p_filesz > place) {
      grow(segment.p_filesz);
      grow(segment.p_memsz);
    }
  }
  for (const auto &section : sections)
    if (section.sh_offset > place)
      grow(section.sh_offset);
  grow(stub->sh_size);
  if (file.getHeader().e_shoff > place)
    grow(file.getHeader().e_shoff);
  return place;
}

LogicalResult ingot::writeWithWeights(const Model &model,
                                      MutableArrayRef<char> image,
                                      raw_ostream &os) {
  FailureOr<uint64_t> place =
      model.target.pointerBits == 32
          ? makeRoomForWeights<llvm::object::ELF32LE>(model, image)
          : makeRoomForWeights<llvm::object::ELF64LE>(model, image);
  if (failed(place))
    return failure();
  os.write(image.data(), *place);
  for (WeightAttr weight : model.weights) {
    if (failed(writePacked(weight, model.loc, os)))
      return failure();
    uint64_t bytes = getPackedBytes(weight);
    os.write_zeros(llvm::alignTo(bytes, kWeightAlignment) - bytes);
  }
  os.write(image.data() + *place, image.size() - *place);
  return success();
}
