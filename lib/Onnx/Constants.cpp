//===- Constants.cpp - The tensors that a model stores --------------------===//

#include "Constants.h"

#include "ingot/Dialect/Weights.h"
#include "ingot/Runtime/LfsPointer.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;
namespace fs = llvm::sys::fs;
namespace paths = llvm::sys::path;

/// The names of `TensorProto.DataType`, by value.
static constexpr StringLiteral kDataTypeNames[] = {
    "undefined",      "float",      "uint8",
    "int8",           "uint16",     "int16",
    "int32",          "int64",      "string",
    "bool",           "float16",    "double",
    "uint32",         "uint64",     "complex64",
    "complex128",     "bfloat16",   "float8e4m3fn",
    "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz",
    "uint4",          "int4",       "float4e2m1",
    "float8e8m0",     "uint2",      "int2"};

Type from_onnx::getElementType(Builder &b, int64_t dataType) {
  require(dataType >= 0 && dataType < std::ssize(kDataTypeNames),
          "tensors of data type " + Twine(dataType) + " are not supported");
  StringRef name = kDataTypeNames[dataType];
  Type type = llvm::StringSwitch<Type>(name)
                  .Case("float", b.getF32Type())
                  .Case("double", b.getF64Type())
                  .Case("float16", b.getF16Type())
                  .Case("bfloat16", b.getBF16Type())
                  .Case("bool", b.getI1Type())
                  .Default({});
  StringRef digits = name;
  bool isUnsigned = digits.consume_front("u");
  if (unsigned bits = 0; digits.consume_front("int") &&
                         !digits.getAsInteger(10, bits) && bits >= 8)
    type = isUnsigned ? b.getIntegerType(bits, /*isSigned=*/false)
                      : b.getIntegerType(bits);
  require(type != nullptr, "tensors of " + name + " are not supported");
  return type;
}

static std::string getRealPath(const Twine &path) {
  SmallString<128> real;
  return fs::real_path(path, real) ? "" : real.str().str();
}

static bool isWithin(StringRef path, StringRef folder) {
  return !folder.empty() && path.consume_front(folder) &&
         (path.starts_with("/") || folder.ends_with("/"));
}

Constants::File Constants::openExternal(StringRef location) {
  File &file = externalFiles[location];
  if (file)
    return file;
  std::string subject = ("the external data '" + location + "'").str();
  // Otherwise a model could copy any of the user's files into its output.
  std::string outside = subject + " is outside the model's folder";
  require(!paths::is_absolute(location) &&
              !llvm::is_contained(llvm::split(location, '/'), ".."),
          outside);
  require(!location.empty() && !location.contains('\0'),
          "external data has no valid location");

  SmallString<128> folder = paths::parent_path(path);
  if (folder.empty())
    folder = ".";
  std::string real = getRealPath(folder + "/" + location);
  require(!real.empty(), subject + " is missing; it belongs beside the model");
  // In a download cache, the model and its data are links into one folder.
  require(isWithin(real, getRealPath(folder)) ||
              paths::parent_path(real) == paths::parent_path(getRealPath(path)),
          outside);
  require(fs::is_regular_file(real), subject + " is not a regular file");

  auto opened = llvm::MemoryBuffer::getFile(real, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
  if (!opened)
    refuse("cannot read " + subject + ": " + opened.getError().message());
  require(!(*opened)->getBuffer().starts_with(runtime::kLfsPointerStart),
          subject + ": " + Twine(runtime::kLfsPointerMessage));
  return file = std::move(*opened);
}

static StringRef getExternalField(const proto::Tensor &tensor, StringRef key) {
  auto found = tensor.external.find(key);
  return found == tensor.external.end() ? "" : found->second;
}

static uint64_t getExternalNumber(const proto::Tensor &tensor, StringRef key,
                                  uint64_t number) {
  StringRef text = getExternalField(tensor, key);
  require(text.empty() || !text.getAsInteger(10, number),
          "the " + key + " of its external data is not a number");
  return number;
}

/// Returns the elements of `tensor`, and what owns them.
std::pair<Constants::File, StringRef>
Constants::getBytes(const proto::Tensor &tensor, int64_t count,
                    int64_t elementBytes) {
  if (tensor.isExternal) {
    StringRef location = getExternalField(tensor, "location");
    File file = openExternal(location);
    uint64_t offset = getExternalNumber(tensor, "offset", 0);
    uint64_t length = getExternalNumber(tensor, "length", count * elementBytes);
    uint64_t size = file->getBufferSize();
    require(offset <= size && length <= size - offset,
            "the external data '" + location + "' is truncated: it has " +
                Twine(size) + " bytes, too few for " + Twine(length) +
                " at offset " + Twine(offset));
    return {file, file->getBuffer().substr(offset, length)};
  }
  if (tensor.chunks.size() == 1 && tensor.varints.empty())
    return {model, tensor.chunks.front()};

  std::string bytes = llvm::join(tensor.chunks, "");
  for (uint64_t number : tensor.varints)
    for (int64_t byte : llvm::seq(elementBytes))
      bytes += static_cast<char>(number >> (8 * byte));
  File copy = llvm::MemoryBuffer::getMemBufferCopy(bytes);
  return {copy, copy->getBuffer()};
}

Tensor Constants::build(TensorBuilder &b, const proto::Tensor &tensor) try {
  Type element = getElementType(b, tensor.dataType);
  b.checkShape(Shape(tensor.dims.begin(), tensor.dims.end()));
  auto [file, bytes] =
      getBytes(tensor, llvm::product_of(tensor.dims), getElementBytes(element));
  return buildStoredTensor(b, tensor.dims, element, bytes, file,
                           "onnx" + Twine(resources++));
} catch (const Refusal &refusal) {
  refuse("the tensor '" + tensor.name + "': " + refusal.what());
}
