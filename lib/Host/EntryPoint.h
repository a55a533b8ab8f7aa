//===- EntryPoint.h - Building a function that C calls ----------*- C++ -*-===//

#ifndef INGOT_LIB_HOST_ENTRYPOINT_H
#define INGOT_LIB_HOST_ENTRYPOINT_H

#include "HostModule.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include <map>

namespace mlir::ingot {

/// Builds one entry point, as a chain of checks and calls that all leave
/// through one block when they fail. Its sizes are `i64`.
class EntryPoint : public ImplicitLocOpBuilder {
public:
  /// What an entry point returns. A size is 0 on failure.
  enum class Result : uint8_t { Status, Size };

  /// Starts a function before `next`. `sizeType` is C's `size_t`.
  EntryPoint(Operation *next, StringRef name, TypeRange parameters,
             Result result, IntegerType sizeType);

  Value getParameter(unsigned index) { return function.getArgument(index); }
  Value buildConstant(int64_t value);
  Value buildIsNonzero(Value value);

  /// Builds the address of a 64-bit word of `array`.
  Value buildSlot(Value array, size_t index);

  /// Builds the address of an item of an array of pointers, or of a member of a
  /// struct whose members each take as much room as a pointer.
  Value buildPointerSlot(Value array, size_t index);

  /// Returns a `size_t` as an `i64`.
  Value widenSize(Value size);

  /// Returns `bytes` as a `size_t`, and leaves if no object can be that large.
  Value narrowSize(Value bytes);

  /// Ends the function with `status`.
  void finish(ingot_status status);

  /// Leaves with `status` if `condition` holds.
  void failIf(Value condition, ingot_status status);

  /// Leaves if `pointer` is null, unless its number of `elements` is zero.
  void requirePointer(Value pointer, Value elements);

  /// Offers `value` for one more argument with `role`, in the calls that
  /// follow. A buffer is a pointer with a number of `elements`.
  void supply(Role role, Value value, Value elements = {});

  /// Calls a host function, and leaves if it fails, in either case after what
  /// `finish` builds for its status. Returns its other results.
  SmallVector<Value> call(func::FuncOp callee,
                          function_ref<void(Value)> finish = {});

private:
  void leaveIf(Value condition, Value status);

  func::FuncOp function;
  IntegerType sizeType;
  Block *exit;
  std::map<Role, SmallVector<std::pair<Value, Value>>> supplied;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_ENTRYPOINT_H
