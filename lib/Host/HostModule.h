//===- HostModule.h - The parts of a planned module -------------*- C++ -*-===//

#ifndef INGOT_LIB_HOST_HOSTMODULE_H
#define INGOT_LIB_HOST_HOSTMODULE_H

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Runtime/Abi.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::ingot {

/// The function that dispatches kernels, and the two that measure it.
constexpr StringLiteral kHostName = "main";
constexpr StringLiteral kShapesName = "main.shapes";
constexpr StringLiteral kArenaBytesName = "main.arena_bytes";

/// A cache line, and the widest vector. The arena, the weights and everything
/// in them start at a multiple of it.
constexpr int64_t kBufferAlignment = INGOT_ARENA_ALIGNMENT;

/// What an argument stands for. Each pass adds the arguments that it needs, and
/// the entry points supply them by role. Several of one role go in the order
/// of the model's interface.
enum class Role {
  Dimension,
  Input,
  Output,
  Weights,
  Workers,
  Arena,
  Executor,
  Status,
  Heap,
  /// With a GPU, `Weights` are the device's copy and these are the host's.
  HostWeights,
  /// The status word of a GPU's kernels, which the host cannot read.
  DeviceStatus
};

/// Returns the role of an argument of `function`, if it has one.
std::optional<Role> getRole(func::FuncOp function, BlockArgument argument);
void setRole(func::FuncOp function, BlockArgument argument, Role role);

/// Returns the arguments that sizes may depend on: dimensions and workers.
SmallVector<BlockArgument> getSizeArguments(func::FuncOp function);

/// Returns the last argument with `role`, or null.
BlockArgument findArgument(func::FuncOp function, Role role);

/// Adds arguments after all others. The function's type and attributes, each a
/// list of all its arguments, are rebuilt only once: when this is destroyed.
class ArgumentAppender {
public:
  explicit ArgumentAppender(func::FuncOp function);
  ArgumentAppender(const ArgumentAppender &) = delete;
  ArgumentAppender &operator=(const ArgumentAppender &) = delete;
  ~ArgumentAppender();

  BlockArgument append(Role role, Type type);

private:
  func::FuncOp function;
  SmallVector<DictionaryAttr> attributes;
};

/// Adds an argument after all others.
BlockArgument appendArgument(func::FuncOp function, Role role, Type type);

/// Returns the argument with `role`, which is appended if there is none.
BlockArgument getOrAppendArgument(func::FuncOp function, Role role, Type type);

/// Returns the type of the arena, the weights and scratch: `memref<?xi8>`.
MemRefType getBytesType(MLIRContext *context);

/// Returns the function `name`, or reports that `module` does not define it.
FailureOr<func::FuncOp> findFunction(ModuleOp module, StringRef name);

/// Returns the module's `ingot.interface`, or reports that it has none.
FailureOr<InterfaceAttr> findInterface(ModuleOp module);

/// The host function, and the dispatches of each kernel in program order.
struct HostProgram {
  func::FuncOp host;
  llvm::MapVector<func::FuncOp, SmallVector<DispatchOp>> kernels;

  /// Reports a host function that is missing or not bufferized, and a kernel
  /// that does not work on buffers.
  static FailureOr<HostProgram> of(ModuleOp module);
};

/// Adds a destination to `kernel`. The caller adds it to `dispatches`.
BlockArgument addDestination(func::FuncOp kernel,
                             ArrayRef<DispatchOp> dispatches, Type type);

/// Returns one entry of the module's `ingot.statistics`, or 0.
int64_t getStatistic(ModuleOp module, StringRef name);

/// Sets one entry of the module's `ingot.statistics`.
void recordStatistic(ModuleOp module, StringRef name, int64_t value);

} // namespace mlir::ingot

#endif // INGOT_LIB_HOST_HOSTMODULE_H
