//===- LoadModel.cpp - Reading a model from a file ------------------------===//

#include "ingot/Import/LoadModel.h"

#include "Conform.h"
#include "TosaSpelling.h"
#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Onnx/ImportOnnx.h"
#include "ingot/Runtime/LfsPointer.h"
#include "ingot/TfLite/ImportTfLite.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using llvm::MemoryBuffer;

static constexpr StringLiteral kByteOrderMark = "\xEF\xBB\xBF";

/// Resources are read in place from bytecode, and may ask for this alignment.
static constexpr llvm::Align kResourceAlignment = llvm::Align::Constant<4096>();

/// Passes recurse into regions. Real models nest them less than ten deep.
static constexpr int kMaxRegionDepth = 100;

/// An ONNX file has no magic number, but writers start with the field of its
/// version, whose tag no text has.
static bool isOnnx(StringRef path, const MemoryBuffer &file) {
  return path.ends_with_insensitive(".onnx") ||
         file.getBuffer().starts_with("\x08");
}

/// A FlatBuffer names its schema after one offset, which is small.
static bool isTfLite(StringRef path, const MemoryBuffer &file) {
  StringRef bytes = file.getBuffer();
  return path.ends_with_insensitive(".tflite") ||
         (bytes.substr(4).starts_with("TFL3") && bytes[3] == '\0');
}

/// Returns what to do about a file that is often taken for a model.
static std::optional<StringRef> explainWrongFile(StringRef bytes) {
  static constexpr std::pair<StringRef, StringRef> kStarts[] = {
      {ingot::runtime::kLfsPointerStart, ingot::runtime::kLfsPointerMessage},
      {"\xFD"
       "7zXZ",
       "the file is compressed; unpack it with xz"},
      {"\x1F\x8B", "the file is compressed; unpack it with gzip"},
      {"\x28\xB5\x2F\xFD", "the file is compressed; unpack it with zstd"},
      {"PK\x03\x04", "expected a model, but this is a zip archive"},
      {"\x93NUMPY", "expected a model, but this is a NumPy array"},
      {"\xFF\xFE", "the file is UTF-16; save it as UTF-8"},
      {"\xFE\xFF", "the file is UTF-16; save it as UTF-8"},
      {"<!DOCTYPE html", "expected a model, but this is a web page"}};
  for (auto [start, message] : kStarts)
    if (bytes.starts_with_insensitive(start))
      return message;
  // A FlatBuffer names its schema after one offset.
  if (bytes.substr(4).starts_with("TOSA") && bytes.take_front(4).contains('\0'))
    return "this is a TOSA FlatBuffer; convert it with tosa-translate "
           "--deserialize --mlir-print-op-generic";
  return std::nullopt;
}

/// Returns the contents of the file at `path`, ready for its parser.
static std::unique_ptr<MemoryBuffer> readModelFile(StringRef path,
                                                   Location loc) {
  auto refuse = [&](const Twine &cause) {
    emitError(loc, cause);
    return nullptr;
  };
  if (llvm::sys::fs::is_directory(path))
    return refuse("expected a model file, but this is a folder");
  auto file = MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false,
                                           /*RequiresNullTerminator=*/true,
                                           kResourceAlignment);
  if (!file)
    return refuse("cannot read the model: " + file.getError().message());
  if (isBytecode(**file))
    return std::move(*file);

  StringRef text = (*file)->getBuffer();
  if (std::optional<StringRef> message = explainWrongFile(text))
    return refuse(*message);
  if ((isTfLite(path, **file) || isOnnx(path, **file)) && !text.empty())
    return std::move(*file);
  bool hasMark = text.consume_front(kByteOrderMark);
  if (text.trim().empty())
    return refuse("the model file is empty");
  if (text.contains('\0'))
    return refuse("the model is neither MLIR bytecode nor UTF-8 text");
  if (std::optional<std::string> respelled = ingot::respellTosa(text))
    return MemoryBuffer::getMemBufferCopy(*respelled, path);
  return hasMark ? MemoryBuffer::getMemBufferCopy(text, path)
                 : std::move(*file);
}

/// Returns whether `text` ends within a string, or with a bracket open.
static bool endsUnclosed(StringRef text) {
  int64_t depth = 0;
  bool isInString = false;
  for (size_t at = 0; at < text.size(); ++at) {
    char c = text[at];
    if (c == '"')
      isInString = !isInString;
    else if (isInString)
      at += c == '\\';
    else if (text.substr(at).starts_with("//"))
      at = std::min(text.find('\n', at), text.size());
    else
      depth += StringRef("{(").contains(c) - StringRef("})").contains(c);
  }
  return isInString || depth > 0;
}

static LogicalResult checkNesting(Operation *op, int depth = 0) {
  if (depth > kMaxRegionDepth)
    return emitError(op->getLoc(), "the model is nested too deeply, over ")
           << kMaxRegionDepth << " regions";
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      if (failed(checkNesting(&nested, depth + 1)))
        return failure();
  return success();
}

OwningOpRef<ModuleOp> ingot::loadModel(StringRef path, MLIRContext &context,
                                       ArrayRef<std::string> dimensions,
                                       Survey *survey) {
  std::unique_ptr<MemoryBuffer> file =
      readModelFile(path, FileLineColLoc::get(&context, path, 0, 0));
  if (!file)
    return nullptr;
  Survey unwanted;
  Survey &found = survey ? *survey : unwanted;
  if (isTfLite(path, *file))
    return importTfLite(std::move(file), path, dimensions, context, found);
  if (isOnnx(path, *file))
    return importOnnx(std::move(file), path, dimensions, context, found);
  // A pipe has no folder, so its weights files are in the current one.
  if (llvm::sys::fs::is_regular_file(path))
    getIngotDialect(&context).getWeightFiles().setDirectory(
        llvm::sys::path::parent_path(path));

  // Converters leave their own attributes behind, and ops that are refused by
  // name make a better message than the first one that fails to parse.
  context.allowUnregisteredDialects();

  StringRef contents = file->getBuffer();
  bool isText = !isBytecode(*file);
  // Resources share the ownership of the file, in place of copying it.
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(std::move(file), SMLoc());
  bool isExplained = false;
  ScopedDiagnosticHandler explain(&context, [&](Diagnostic &diagnostic) {
    isExplained = true;
    if (isText && isOldTosa(contents))
      diagnostic
          << " (this looks like TOSA 0.80; export the model as TOSA 1.0)";
    else if (StringRef(diagnostic.str()).starts_with("attempting to parse"))
      diagnostic << " (the file is truncated or damaged)";
    else if (isText && endsUnclosed(contents))
      diagnostic
          << " (the file is truncated, or a bracket or quote is not closed)";
    else if (isText && isNewerTosa(contents))
      diagnostic << " (this looks like the TOSA of a newer MLIR; print it with "
                    "--mlir-print-op-generic)";
    return failure();
  });

  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(
      sources, ParserConfig(&context, /*verifyAfterParse=*/false));
  if (module && succeeded(checkNesting(*module)) &&
      succeeded(conformToVerifiers(*module)) && succeeded(verify(*module)))
    return module;
  // Some of TOSA's verifiers fail without a word.
  if (!isExplained)
    emitError(FileLineColLoc::get(&context, path, 0, 0),
              "MLIR finds the model invalid, and gives no reason");
  return nullptr;
}
