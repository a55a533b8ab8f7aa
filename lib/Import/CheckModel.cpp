//===- CheckModel.cpp - What a model may contain --------------------------===//

#include "ingot/Import/LoadModel.h"
#include "ingot/Import/Passes.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/MathExtras.h"

#include <map>

namespace mlir::ingot {
#define GEN_PASS_DEF_CHECKMODELPASS
#include "ingot/Import/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;

static constexpr StringLiteral kSupportedDialects[] = {
    "arith", "ingot", "linalg", "math", "scf", "tensor", "tosa"};

/// Ops of other dialects that models have beside those.
static constexpr StringLiteral kOtherSupportedOps[] = {
    "affine.apply", "affine.max",  "affine.min", "cf.assert",
    "func.func",    "func.return", "quant.scast"};

/// The vector ops that reach memory only through a transfer, which is guarded.
static constexpr StringLiteral kSupportedVectorOps[] = {"bitcast",
                                                        "broadcast",
                                                        "constant_mask",
                                                        "contract",
                                                        "create_mask",
                                                        "deinterleave",
                                                        "extract",
                                                        "extract_strided_slice",
                                                        "fma",
                                                        "from_elements",
                                                        "insert",
                                                        "insert_strided_slice",
                                                        "interleave",
                                                        "mask",
                                                        "multi_reduction",
                                                        "outerproduct",
                                                        "reduction",
                                                        "shape_cast",
                                                        "shuffle",
                                                        "step",
                                                        "transfer_read",
                                                        "transfer_write",
                                                        "transpose",
                                                        "yield"};

/// A vector is unrolled into registers, and what does not fit goes on the
/// stack.
static constexpr uint64_t kMaxVectorElements = 4096;

/// Ops that keep state between calls, that have no portable meaning, or that
/// upstream cannot lower.
static constexpr StringLiteral kUnsupportedOps[] = {
    "tensor.gather", "tensor.scatter",     "tosa.custom",
    "tosa.variable", "tosa.variable_read", "tosa.variable_write"};

/// A process has 2^47 bytes of addresses, and an element takes up to 8.
static constexpr uint64_t kMaxTensorElements = uint64_t{1} << 44;

bool ingot::isSupportedOp(OperationName name) {
  if (name.getDialectNamespace() == "vector")
    return llvm::is_contained(kSupportedVectorOps, name.stripDialect());
  if (llvm::is_contained(kSupportedDialects, name.getDialectNamespace()))
    return !llvm::is_contained(kUnsupportedOps, name.getStringRef());
  return llvm::is_contained(kOtherSupportedOps, name.getStringRef());
}

static LogicalResult checkOps(ModuleOp module) {
  std::map<StringRef, int64_t> counts;
  std::optional<Location> first;
  module.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (ingot::isSupportedOp(op->getName()))
      return;
    ++counts[op->getName().getStringRef()];
    first = first.value_or(op->getLoc());
  });
  if (!first)
    return success();
  InFlightDiagnostic error =
      emitError(*first, "the model has ops that cannot be compiled: ");
  llvm::interleaveComma(counts, error, [&](const auto &count) {
    error << count.first << " (" << count.second << ")";
  });
  return error;
}

static bool isSupportedElement(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return integer.getWidth() >= 1 && integer.getWidth() <= 64;
  return isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type,
             quant::QuantizedType>(type);
}

/// An empty axis counts as 1, since it does not keep the strides of the others
/// from overflowing.
static uint64_t countElements(ShapedType type) {
  uint64_t elements = 1;
  for (int64_t size : type.getShape())
    elements = llvm::SaturatingMultiply<uint64_t>(elements,
                                                  std::max<int64_t>(size, 1));
  return elements;
}

static LogicalResult checkValue(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  if (!type)
    return success();
  if (auto lanes = dyn_cast<VectorType>(type)) {
    if (lanes.isScalable() || countElements(type) > kMaxVectorElements)
      return emitError(value.getLoc(),
                       "expected a vector of a fixed size, at most ")
             << kMaxVectorElements << " elements, found " << type;
    return success();
  }
  if (!isa<TensorType>(type))
    return emitError(value.getLoc(), "expected a tensor, found ") << type;
  if (!isSupportedElement(type.getElementType()))
    return emitError(value.getLoc(), "tensors of ")
           << type.getElementType() << " are not supported";
  if (!type.hasRank())
    return success();

  if (countElements(type) > kMaxTensorElements)
    return emitError(value.getLoc()) << type << " is too large for any memory";
  return success();
}

static LogicalResult checkValues(ModuleOp module) {
  auto areValid = [](ValueRange values) {
    return llvm::all_of(values,
                        [](Value v) { return succeeded(checkValue(v)); });
  };
  WalkResult walk = module.walk([&](Block *block) -> WalkResult {
    return success(areValid(block->getArguments()) &&
                   llvm::all_of(*block, [&](Operation &op) {
                     return areValid(op.getResults());
                   }));
  });
  return failure(walk.wasInterrupted());
}

namespace {
struct CheckModel : ingot::impl::CheckModelPassBase<CheckModel> {
  void runOnOperation() override {
    if (failed(checkOps(getOperation())) || failed(checkValues(getOperation())))
      return signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
