//===- WeightFiles.cpp - Mapped files of weights --------------------------===//

#include "ingot/Dialect/WeightFiles.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

using namespace mlir::ingot;

llvm::Expected<llvm::ArrayRef<char>> WeightFiles::open(llvm::StringRef name) {
  // Otherwise a model could copy any of the user's files into its output.
  if (name != llvm::sys::path::filename(name))
    return llvm::createStringError("the weights file '" + name +
                                   "' must be in the same folder as the IR");

  std::scoped_lock lock(mutex);
  std::unique_ptr<llvm::MemoryBuffer> &file = files[name];
  if (!file) {
    llvm::SmallString<128> path(directory);
    llvm::sys::path::append(path, name);
    auto opened = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                              /*RequiresNullTerminator=*/false);
    if (!opened)
      return llvm::createStringError("cannot read the weights file '" + path +
                                     "': " + opened.getError().message());
    file = std::move(*opened);
  }
  return llvm::ArrayRef(file->getBufferStart(), file->getBufferSize());
}
