//===- Storage.h - The inputs of a batch ------------------------*- C++ -*-===//

#ifndef INGOT_LIB_BATCH_STORAGE_H
#define INGOT_LIB_BATCH_STORAGE_H

#include "Job.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::ingot::batch {

/// A position in the input of a batch that has this number.
struct Address {
  int64_t input;
  int64_t offset;
};

/// Gathers what a batch reads: its table, the model's tensors, and one weight
/// for each type of element, with all the constants and the small weights.
class Storage {
public:
  /// The number of the input that is the table.
  static constexpr int64_t kTable = 0;

  /// Returns where `words` are in the table. Equal lists are stored once.
  int64_t addWords(ArrayRef<int64_t> words);

  /// Returns where each of `origins` is. Constants get consecutive places.
  SmallVector<Address, 1> addOrigins(ArrayRef<Origin> origins);

  /// Returns the narrowest type that holds every word of the table.
  IntegerType getWordType(MLIRContext *context) const;

  /// Builds the inputs. Fails if the data of a weight was missing.
  FailureOr<SmallVector<Value>> buildInputs(OpBuilder &b, Location loc) const;

private:
  struct Pool {
    int64_t input;
    std::string bytes;
    llvm::StringMap<int64_t> offsets;
  };

  Address addBytes(Type element, StringRef bytes);
  Address addConstants(ArrayRef<Origin> origins);
  Address addTensor(Value tensor);

  SmallVector<int64_t> table;
  llvm::StringMap<int64_t> lists;
  /// Null for the table and for each pool.
  SmallVector<Value> inputs{Value()};
  DenseMap<Value, Address> tensors;
  llvm::MapVector<Type, Pool> pools;
  bool lacksData = false;
};

/// Returns whether a batch copies `tensor` into its weight for that type.
bool isPooled(Value tensor);

} // namespace mlir::ingot::batch

#endif // INGOT_LIB_BATCH_STORAGE_H
