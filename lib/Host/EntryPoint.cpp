//===- EntryPoint.cpp - Building a function that C calls ------------------===//

#include "EntryPoint.h"

#include "Descriptors.h"
#include "Failures.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::ingot;

EntryPoint::EntryPoint(Operation *next, StringRef name, TypeRange parameters,
                       Result result, IntegerType sizeType)
    : ImplicitLocOpBuilder(next->getLoc(), next), sizeType(sizeType) {
  bool isStatus = result == Result::Status;
  function = func::FuncOp::create(
      *this, name,
      getFunctionType(parameters, isStatus ? getI32Type() : sizeType));
  Block *entry = function.addEntryBlock();
  exit =
      createBlock(&function.getBody(), function.end(), getI32Type(), getLoc());
  Value failed = exit->getArgument(0);
  if (!isStatus)
    failed = LLVM::ConstantOp::create(*this, getIntegerAttr(sizeType, 0));
  func::ReturnOp::create(*this, failed);
  setInsertionPointToEnd(entry);
}

Value EntryPoint::buildConstant(int64_t value) {
  return LLVM::ConstantOp::create(*this, getI64IntegerAttr(value));
}

Value EntryPoint::buildIsNonzero(Value value) {
  return LLVM::ICmpOp::create(*this, LLVM::ICmpPredicate::ne, value,
                              LLVM::ZeroOp::create(*this, value.getType()));
}

Value EntryPoint::buildSlot(Value array, size_t index) {
  return LLVM::GEPOp::create(
      *this, array.getType(), getI64Type(), array,
      ArrayRef<LLVM::GEPArg>{static_cast<int32_t>(index)});
}

Value EntryPoint::buildPointerSlot(Value array, size_t index) {
  return LLVM::GEPOp::create(
      *this, array.getType(), array.getType(), array,
      ArrayRef<LLVM::GEPArg>{static_cast<int32_t>(index)});
}

Value EntryPoint::widenSize(Value size) {
  if (sizeType == getI64Type())
    return size;
  return LLVM::ZExtOp::create(*this, getI64Type(), size);
}

Value EntryPoint::narrowSize(Value bytes) {
  if (sizeType == getI64Type())
    return bytes;
  failIf(
      LLVM::ICmpOp::create(*this, LLVM::ICmpPredicate::ugt, bytes,
                           buildConstant(llvm::maxIntN(sizeType.getWidth()))),
      INGOT_ERROR_DIMENSION_RANGE);
  return LLVM::TruncOp::create(*this, sizeType, bytes);
}

void EntryPoint::leaveIf(Value condition, Value status) {
  Block *current = getInsertionBlock();
  Block *next = createBlock(exit);
  setInsertionPointToEnd(current);
  cf::CondBranchOp::create(*this, condition, exit, status, next, ValueRange());
  setInsertionPointToEnd(next);
}

void EntryPoint::finish(ingot_status status) {
  cf::BranchOp::create(*this, exit, buildStatus(*this, getLoc(), status));
}

void EntryPoint::failIf(Value condition, ingot_status status) {
  leaveIf(condition, buildStatus(*this, getLoc(), status));
}

void EntryPoint::requirePointer(Value pointer, Value elements) {
  Value isNull =
      LLVM::ICmpOp::create(*this, LLVM::ICmpPredicate::eq, pointer,
                           LLVM::ZeroOp::create(*this, pointer.getType()));
  failIf(LLVM::AndOp::create(*this, isNull, buildIsNonzero(elements)),
         INGOT_ERROR_NULL_ARGUMENT);
}

void EntryPoint::supply(Role role, Value value, Value elements) {
  supplied[role].emplace_back(value, elements);
}

SmallVector<Value> EntryPoint::call(func::FuncOp callee,
                                    function_ref<void(Value)> finish) {
  std::map<Role, size_t> used;
  SmallVector<Value> operands;
  for (BlockArgument argument : callee.getArguments()) {
    std::optional<Role> role = getRole(callee, argument);
    assert(role && "the entry points supply arguments by role");
    auto [value, elements] = supplied[*role][used[*role]++];
    if (elements)
      value =
          buildFlatBuffer(*this, getLoc(), argument.getType(), value, elements);
    else if (argument.getType().isIndex())
      value = arith::IndexCastOp::create(*this, getIndexType(), value);
    operands.push_back(value);
  }
  ValueRange results =
      func::CallOp::create(*this, callee, operands).getResults();
  if (finish)
    finish(results.front());
  leaveIf(buildIsNonzero(results.front()), results.front());
  return llvm::map_to_vector(results.drop_front(), [&](Value value) -> Value {
    if (isa<MemRefType>(value.getType()))
      return buildPointer(*this, getLoc(), value);
    return arith::IndexCastOp::create(*this, getI64Type(), value);
  });
}
