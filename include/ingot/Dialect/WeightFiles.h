//===- WeightFiles.h - Mapped files of weights ------------------*- C++ -*-===//

#ifndef INGOT_DIALECT_WEIGHTFILES_H
#define INGOT_DIALECT_WEIGHTFILES_H

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <mutex>

namespace mlir::ingot {

/// Maps each weights file on first use, and keeps it mapped for as long as the
/// context lives.
class WeightFiles {
public:
  /// Sets the folder of the IR being read, where its weights files are.
  void setDirectory(llvm::StringRef path) { directory = path; }

  /// Returns the whole of the file `name`.
  llvm::Expected<llvm::ArrayRef<char>> open(llvm::StringRef name);

private:
  std::string directory;
  std::mutex mutex;
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> files;
};

} // namespace mlir::ingot

#endif // INGOT_DIALECT_WEIGHTFILES_H
