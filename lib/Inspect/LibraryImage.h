//===- LibraryImage.h - A library, loaded only to be read -------*- C++ -*-===//

#ifndef INGOT_LIB_INSPECT_LIBRARYIMAGE_H
#define INGOT_LIB_INSPECT_LIBRARYIMAGE_H

#include "ingot/Emulator/AddressSpace.h"
#include "llvm/Object/ELFObjectFile.h"

#include <map>

namespace mlir::ingot::inspect {

/// The data of a shared library or an object of any architecture, with its
/// pointers relocated. Each function throws if the file is damaged.
class LibraryImage final : public AddressSpace {
public:
  explicit LibraryImage(const llvm::object::ELFObjectFileBase &file);

  char *at(uint64_t address, uint64_t bytes) const override;

  uint64_t getAddress(llvm::object::SymbolRef symbol) const;

  /// Returns the addresses of the pointers to `target`.
  std::vector<uint64_t> findPointers(uint64_t target) const;

private:
  uint64_t getBase(llvm::object::SectionRef section) const;
  void relocate(llvm::object::SectionRef relocations);

  const llvm::object::ELFObjectFileBase &file;
  /// Copies of the sections, by address.
  mutable std::map<uint64_t, std::vector<char>> blocks;
  /// Each is an address, and what it points to.
  std::vector<std::pair<uint64_t, uint64_t>> pointers;
};

/// Returns whether `section` is the one that holds a model's weights.
bool holdsWeights(llvm::object::SectionRef section);

} // namespace mlir::ingot::inspect

#endif // INGOT_LIB_INSPECT_LIBRARYIMAGE_H
