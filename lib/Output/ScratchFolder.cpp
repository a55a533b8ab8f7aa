//===- ScratchFolder.cpp - A folder for intermediate files ----------------===//

#include "ingot/Output/ScratchFolder.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Signals.h"

using namespace mlir;
using namespace mlir::ingot;

std::unique_ptr<ScratchFolder> ScratchFolder::create(Location loc) {
  SmallString<128> path;
  if (std::error_code error =
          llvm::sys::fs::createUniqueDirectory("ingot", path)) {
    emitError(loc, "cannot create a temporary folder (TMPDIR says where): ")
        << error.message();
    return nullptr;
  }
  return std::unique_ptr<ScratchFolder>(new ScratchFolder(path));
}

ScratchFolder::~ScratchFolder() {
  std::ignore = llvm::sys::fs::remove_directories(path);
}

std::string ScratchFolder::addFile(StringRef name) const {
  std::string file = (path + "/" + name).str();
  llvm::sys::RemoveFileOnSignal(file);
  return file;
}
