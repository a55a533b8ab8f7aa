//===- ModelFile.cpp - A verified TFLite file -----------------------------===//

#include "ModelFile.h"

#include "ingot/Dialect/Weights.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

/// The only version that TensorFlow has ever released a writer for.
static constexpr uint32_t kSchemaVersion = 3;

Type from_tflite::getElementType(Builder &b, const schema::Tensor &tensor) {
  using enum schema::TensorType;
  auto getUnsigned = [&](unsigned bits) {
    return b.getIntegerType(bits, /*isSigned=*/false);
  };
  const std::pair<schema::TensorType, Type> types[] = {
      {FLOAT32, b.getF32Type()},   {FLOAT16, b.getF16Type()},
      {BFLOAT16, b.getBF16Type()}, {FLOAT64, b.getF64Type()},
      {BOOL, b.getI1Type()},       {INT2, b.getI8Type()},
      {INT4, b.getI8Type()},       {INT8, b.getI8Type()},
      {INT16, b.getI16Type()},     {INT32, b.getI32Type()},
      {INT64, b.getI64Type()},     {UINT8, getUnsigned(8)},
      {UINT16, getUnsigned(16)},   {UINT32, getUnsigned(32)},
      {UINT64, getUnsigned(64)},   {COMPLEX64, b.getI64Type()}};
  for (auto [code, type] : types)
    if (code == tensor.type())
      return type;
  std::string name = StringRef(EnumNameTensorType(tensor.type())).lower();
  if (name.empty())
    name = std::to_string(static_cast<int>(tensor.type()));
  refuse("the tensor '" + getText(tensor.name()) + "' has the type " + name +
         ", which is not supported");
}

ModelFile::ModelFile(MappedFile mapped) : file(std::move(mapped)) {
  StringRef bytes = file->getBuffer();
  require(bytes.substr(sizeof(flatbuffers::uoffset_t))
              .starts_with(schema::ModelIdentifier()),
          "this is not a TFLite model: it lacks the identifier TFL3");
  // Whatever lies past a FlatBuffer's reach is data, and is checked when read.
  flatbuffers::Verifier verifier(
      bytes.bytes_begin(),
      std::min<size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1));
  require(schema::VerifyModelBuffer(verifier),
          "the file is truncated or damaged: it is not a valid FlatBuffer");
  model = schema::GetModel(bytes.data());
  require(model->version() == kSchemaVersion,
          "expected version " + Twine(kSchemaVersion) +
              " of the TFLite format, found " + Twine(model->version()));
}

const schema::Signature *ModelFile::getSignature() const {
  SmallVector<const schema::Signature *> all = getTables(model->signatures());
  for (const schema::Signature *signature : all)
    if (getText(signature->key()) == "serving_default")
      return signature;
  return all.empty() ? nullptr : all.front();
}

/// Old files have only the short field, and new ones saturate it.
static schema::Builtin getBuiltin(const schema::OperatorCode &code) {
  return std::max(code.builtin(),
                  static_cast<schema::Builtin>(code.short_builtin()));
}

bool ModelFile::isCustom(const schema::Operator &op) const {
  return getBuiltin(getTable(model->codes(), op.code(), "op code")) ==
         schema::Builtin::CUSTOM;
}

std::string ModelFile::getOpName(const schema::Operator &op) const {
  const auto &code = getTable(model->codes(), op.code(), "op code");
  if (isCustom(op))
    return getText(code.custom()).str();
  std::string name = EnumNameBuiltin(getBuiltin(code));
  if (name.empty())
    return "builtin op " + std::to_string(static_cast<int>(getBuiltin(code)));
  return name;
}

/// Returns bytes that are either `inside` the FlatBuffer, or past it.
StringRef ModelFile::getBytes(const flatbuffers::Vector<uint8_t> *inside,
                              uint64_t offset, uint64_t size) const {
  // A writer reserves the field with an offset of 1.
  if (offset <= 1)
    return inside ? StringRef(reinterpret_cast<const char *>(inside->Data()),
                              inside->size())
                  : StringRef();
  uint64_t length = file->getBufferSize();
  require(offset <= length && size <= length - offset,
          "the file is truncated: it has " + Twine(length) +
              " bytes, too few for " + Twine(size) + " at offset " +
              Twine(offset));
  return file->getBuffer().substr(offset, size);
}

StringRef ModelFile::getCustomOptions(const schema::Operator &op) const {
  return getBytes(op.custom_options(), op.custom_options_offset(),
                  op.custom_options_size());
}

/// Returns a byte for each of `count` signed integers, the low ones first.
static std::string unpackIntegers(StringRef packed, unsigned bits,
                                  int64_t count) {
  int64_t perByte = 8 / bits;
  require(std::ssize(packed) >= llvm::divideCeilSigned(count, perByte),
          "it has too few bytes for its shape");
  std::string bytes(count, 0);
  for (int64_t i : llvm::seq(count))
    bytes[i] = static_cast<char>(llvm::SignExtend32(
        packed.bytes_begin()[i / perByte] >> (i % perByte * bits), bits));
  return bytes;
}

Tensor ModelFile::buildConstant(TensorBuilder &b,
                                const schema::Tensor &tensor) {
  Type element = getElementType(b, tensor);
  try {
    require(tensor.external_buffer() == 0,
            "data in another file is not supported");
    Axes shape = getNumbers(tensor.shape());
    b.checkShape(Shape(shape.begin(), shape.end()));
    int64_t count = llvm::product_of(shape);
    StringRef bytes;
    // Buffer 0 is empty by convention, and some writers leave it out.
    if (tensor.buffer() != 0 || model->buffers()) {
      const auto &buffer =
          getTable(model->buffers(), tensor.buffer(), "buffer");
      bytes = getBytes(buffer.data(), buffer.offset(), buffer.size());
    }
    if (bytes.empty() && count != 0 && !tensor.sparsity())
      return {};

    MappedFile owner = file;
    auto decodeAs = [&](const std::string &decoded) {
      owner = llvm::MemoryBuffer::getMemBufferCopy(decoded);
      bytes = owner->getBuffer();
    };
    if (tensor.type() == schema::TensorType::INT4)
      decodeAs(unpackIntegers(bytes, 4, count));
    else if (tensor.type() == schema::TensorType::INT2)
      decodeAs(unpackIntegers(bytes, 2, count));
    else if (tensor.sparsity())
      decodeAs(densify(tensor, bytes, getElementBytes(element)));
    // Some writers round a buffer up.
    return buildStoredTensor(b, shape, element,
                             bytes.take_front(count * getElementBytes(element)),
                             owner, "tflite" + Twine(resources++));
  } catch (const Refusal &refusal) {
    refuse("the tensor '" + getText(tensor.name()) + "': " + refusal.what());
  }
}
