//===- Tables.h - Dispatches as constant data -------------------*- C++ -*-===//
//
// A table is an array of 64-bit words that refer to an array of bases, which
// the host function fills before it walks the table. Each dispatch is a header
// and then one word for each operand, with these fields from the low bits up:
//
//   header:  the bases of the kernel and of the task count, the number of
//            operands, and `min_parallel`, in 16 bits each
//   operand: a base in 16 bits, and a signed offset from it in 48
//
// For a GPU, the base of a kernel is its number, and the last field of a header
// is the threads of a block.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_HOST_TABLES_H
#define INGOT_LIB_HOST_TABLES_H

#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::ingot {

/// How a GPU's kernel is started.
struct Launch {
  int64_t number;
  int64_t threads;
};

/// The launch of each kernel, by its name.
using Launches = DenseMap<StringAttr, Launch>;

/// Collects the dispatches of one table.
class DispatchTable {
public:
  /// The fields have room for so many operands, unless the table is full.
  static constexpr size_t kMaxOperands = 1 << 15;

  /// `bases` points to the array of bases. `launches` is null for a CPU.
  DispatchTable(Value bases, const Launches *launches)
      : bases(bases), launches(launches) {}

  /// Adds `dispatch`, and builds before it the stores of the bases that are
  /// new.
  void append(DispatchOp dispatch);

  /// Returns whether another dispatch should start a new table, so that the
  /// stack stays small.
  bool isFull() const;

  ArrayRef<uint64_t> getWords() const { return words; }
  size_t getNumBases() const { return indices.size(); }

private:
  /// What tells bases apart: one or two attributes or values.
  using Key = std::pair<const void *, const void *>;

  uint64_t getBase(OpBuilder &b, Key key, function_ref<Value()> build);
  uint64_t getBase(OpBuilder &b, Value value);
  uint64_t encode(OpBuilder &b, Value operand);

  Value bases;
  const Launches *launches;
  DenseMap<Key, uint64_t> indices;
  SmallVector<uint64_t> words;
};

/// Adds to `module` the function that runs a table. It takes the table, its
/// number of words, the bases, room for the operands of one dispatch, and an
/// executor with several workers or null. For a GPU it takes room for one
/// more word, and the queue.
LLVM::LLVMFuncOp addTableWalker(ModuleOp module, bool isForGpu);

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_TABLES_H
