//===- ScratchFolder.h - A folder for intermediate files --------*- C++ -*-===//

#ifndef INGOT_OUTPUT_SCRATCHFOLDER_H
#define INGOT_OUTPUT_SCRATCHFOLDER_H

#include "mlir/IR/Location.h"
#include "llvm/ADT/SmallString.h"

namespace mlir::ingot {

/// A new temporary folder, removed with its contents when this is destroyed.
class ScratchFolder {
public:
  /// Returns null after reporting an error at `loc`.
  static std::unique_ptr<ScratchFolder> create(Location loc);

  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ~ScratchFolder();

  StringRef getPath() const { return path; }

  /// Returns the path for a file `name` in the folder. A signal that ends the
  /// process removes that file.
  std::string addFile(StringRef name) const;

private:
  explicit ScratchFolder(StringRef path) : path(path) {}

  std::string path;
};

} // namespace mlir::ingot

#endif // INGOT_OUTPUT_SCRATCHFOLDER_H
