//===- LoadModel.cpp - Reading a model from a file ------------------------===//

#include "ingot/Import/LoadModel.h"

#include "ingot/Dialect/IngotDialect.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using llvm::MemoryBuffer;

static constexpr StringLiteral kByteOrderMark = "\xEF\xBB\xBF";

/// Resources are read in place from bytecode, and may ask for this alignment.
static constexpr llvm::Align kResourceAlignment = llvm::Align::Constant<4096>();

/// Returns the contents of the file at `path`, ready for MLIR's parsers.
static std::unique_ptr<MemoryBuffer> readModelFile(StringRef path,
                                                   Location loc) {
  auto refuse = [&](const Twine &cause) {
    emitError(loc, cause);
    return nullptr;
  };
  if (llvm::sys::fs::is_directory(path))
    return refuse("expected a model file, but this is a folder");
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/true,
                                    /*IsVolatile=*/false, kResourceAlignment);
  if (!file)
    return refuse("cannot read the model: " + file.getError().message());
  if (isBytecode(**file))
    return std::move(*file);

  std::string extension = llvm::sys::path::extension(path).lower();
  if (extension == ".onnx" || extension == ".tflite")
    return refuse(extension + " models are not supported yet; convert the "
                              "model to TOSA, as MLIR text or bytecode");
  StringRef text = (*file)->getBuffer();
  bool hasMark = text.consume_front(kByteOrderMark);
  if (text.trim().empty())
    return refuse("the model file is empty");
  if (text.contains('\0'))
    return refuse("the model is neither MLIR bytecode nor UTF-8 text");
  return hasMark ? MemoryBuffer::getMemBufferCopy(text, path)
                 : std::move(*file);
}

OwningOpRef<ModuleOp> ingot::loadModel(StringRef path, MLIRContext &context) {
  std::unique_ptr<MemoryBuffer> file =
      readModelFile(path, FileLineColLoc::get(&context, path, 0, 0));
  if (!file)
    return nullptr;
  getIngotDialect(&context).getWeightFiles().setDirectory(
      llvm::sys::path::parent_path(path));

  // Converters leave their own attributes behind, and ops that are refused by
  // name make a better message than the first one that fails to parse.
  context.allowUnregisteredDialects();

  // Resources share the ownership of the file, in place of copying it.
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(std::move(file), SMLoc());
  return parseSourceFile<ModuleOp>(sources, ParserConfig(&context));
}
