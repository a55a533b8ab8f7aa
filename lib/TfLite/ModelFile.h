//===- ModelFile.h - A verified TFLite file ---------------------*- C++ -*-===//

#ifndef INGOT_LIB_TFLITE_MODELFILE_H
#define INGOT_LIB_TFLITE_MODELFILE_H

#include "Schema_generated.h"
#include "ingot/Lowering/StoredTensor.h"
#include "llvm/Support/Endian.h"

namespace mlir::ingot::from_tflite {

using namespace lowering;

// The verifier has checked that each field lies in the file. These add what it
// leaves open: a field may be absent, and an index out of range.

inline StringRef getText(const flatbuffers::String *text) {
  return text ? StringRef(text->c_str(), text->size()) : StringRef();
}

/// Returns the numbers of a vector, which need not be aligned.
template <typename T>
auto getNumbers(const flatbuffers::Vector<T> *vector) {
  using Stored = llvm::support::detail::packed_endian_specific_integral<
      T, llvm::endianness::little, llvm::support::unaligned>;
  SmallVector<std::conditional_t<std::is_integral_v<T>, int64_t, T>> numbers;
  if (vector)
    for (T number : ArrayRef(reinterpret_cast<const Stored *>(vector->Data()),
                             vector->size()))
      numbers.push_back(number);
  return numbers;
}

template <typename T>
using Tables = flatbuffers::Vector<flatbuffers::Offset<T>>;

template <typename T>
SmallVector<const T *> getTables(const Tables<T> *tables) {
  SmallVector<const T *> all;
  for (size_t index = 0; tables && index < tables->size(); ++index)
    all.push_back(tables->Get(index));
  return all;
}

template <typename T>
const T &getTable(const Tables<T> *tables, int64_t index, StringRef noun) {
  if (!tables || index < 0 || index >= tables->size())
    refuse("the file is damaged: it has no " + noun + " " + Twine(index));
  return *tables->Get(index);
}

/// Returns the type of the elements of `tensor`, or refuses it. Integers of
/// less than 8 bits are widened, and an i64 holds the bits of a complex number.
Type getElementType(Builder &b, const schema::Tensor &tensor);

inline bool isComplex(const schema::Tensor &tensor) {
  return tensor.type() == schema::TensorType::COMPLEX64;
}

/// Returns the row-major elements of a sparse tensor, from its stored `values`.
std::string densify(const schema::Tensor &tensor, StringRef values,
                    int64_t elementBytes);

class ModelFile {
public:
  /// Refuses a file that the FlatBuffers verifier does not accept.
  explicit ModelFile(MappedFile mapped);

  const schema::Subgraph &getSubgraph(int64_t index) const {
    return getTable(model->subgraphs(), index, "subgraph");
  }

  /// Returns the default signature, or else the first, or null.
  const schema::Signature *getSignature() const;

  /// Returns the name of a builtin or a custom op.
  std::string getOpName(const schema::Operator &op) const;
  bool isCustom(const schema::Operator &op) const;
  StringRef getCustomOptions(const schema::Operator &op) const;

  /// Builds the constant `tensor`. Returns null if the file has no data for it.
  Tensor buildConstant(TensorBuilder &b, const schema::Tensor &tensor);

private:
  StringRef getBytes(const flatbuffers::Vector<uint8_t> *inside,
                     uint64_t offset, uint64_t size) const;

  MappedFile file;
  const schema::Model *model = nullptr;
  int64_t resources = 0;
};

} // namespace mlir::ingot::from_tflite

#endif // INGOT_LIB_TFLITE_MODELFILE_H
