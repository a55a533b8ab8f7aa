//===- Tasks.cpp - Kernels as C functions ---------------------------------===//

#include "Tasks.h"

#include "Descriptors.h"
#include "HostModule.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include <limits>

using namespace mlir;
using namespace mlir::ingot;

bool ingot::isTaskOperand(Type type) {
  if (type.isSignlessIntOrFloat())
    return LLVM::isCompatibleType(type) && type.getIntOrFloatBitWidth() <= 64;
  return type.isIndex() || isFlatBuffer(type);
}

static Type getPassedType(Type type) {
  if (isa<MemRefType>(type))
    return LLVM::LLVMPointerType::get(type.getContext());
  return type.isIndex() ? IntegerType::get(type.getContext(), 64) : type;
}

static LLVM::LLVMFuncOp buildProcedure(OpBuilder &b, Location loc,
                                       const Twine &name,
                                       ArrayRef<Type> parameters) {
  auto type = LLVM::LLVMFunctionType::get(
      LLVM::LLVMVoidType::get(b.getContext()), parameters);
  return LLVM::LLVMFuncOp::create(b, loc, name.str(), type,
                                  LLVM::Linkage::Internal);
}

/// Moves the body of `kernel` to a function of plain pointers. Only a parameter
/// can be `noalias`, and LLVM keeps that knowledge when it inlines.
static LLVM::LLVMFuncOp buildTaskBody(func::FuncOp kernel) {
  OpBuilder b(kernel);
  Location loc = kernel.getLoc();
  SmallVector<Type> types =
      llvm::map_to_vector(kernel.getArgumentTypes(), getPassedType);
  LLVM::LLVMFuncOp body =
      buildProcedure(b, loc, kernel.getName() + ".body", types);
  body.setAlwaysInline(true);

  Block &entry = kernel.front();
  b.setInsertionPointToStart(&entry);
  // Kernels take their sizes from scalar operands, never from a buffer.
  Value unbounded = LLVM::ConstantOp::create(
      b, loc, b.getI64IntegerAttr(std::numeric_limits<int64_t>::max()));
  for (auto [index, type] : llvm::enumerate(types)) {
    BlockArgument argument = entry.getArgument(index);
    Value passed = entry.addArgument(type, loc);
    if (isa<MemRefType>(argument.getType())) {
      passed = buildFlatBuffer(b, loc, argument.getType(), passed, unbounded);
      if (getRole(kernel, argument) != Role::Status)
        body.setArgAttr(index, LLVM::LLVMDialect::getNoAliasAttrName(),
                        b.getUnitAttr());
    } else if (argument.getType().isIndex()) {
      passed = arith::IndexCastOp::create(b, loc, argument.getType(), passed);
    }
    argument.replaceAllUsesWith(passed);
  }
  entry.eraseArguments(0, types.size());

  for (func::ReturnOp exit :
       llvm::make_early_inc_range(kernel.getOps<func::ReturnOp>())) {
    b.setInsertionPoint(exit);
    LLVM::ReturnOp::create(b, exit.getLoc(), ValueRange());
    exit.erase();
  }
  body.getBody().takeBody(kernel.getBody());
  return body;
}

void ingot::replaceWithTask(func::FuncOp kernel) {
  LLVM::LLVMFuncOp body = buildTaskBody(kernel);
  OpBuilder b(kernel);
  Location loc = kernel.getLoc();
  Type pointer = LLVM::LLVMPointerType::get(b.getContext());
  Type word = b.getI64Type();
  LLVM::LLVMFuncOp task = buildProcedure(b, loc, kernel.getName(),
                                         {pointer, word, word, b.getI32Type()});
  Block *entry = task.addEntryBlock(b);
  b.setInsertionPointToStart(entry);
  kernel.erase();

  SmallVector<Value> operands;
  // Every target is little-endian, so a narrow operand starts its word.
  for (auto [index, type] :
       llvm::enumerate(body.getArgumentTypes().drop_back(3))) {
    Value address = LLVM::GEPOp::create(
        b, loc, pointer, word, entry->getArgument(0),
        ArrayRef<LLVM::GEPArg>{static_cast<int32_t>(index)});
    operands.push_back(LLVM::LoadOp::create(b, loc, type, address));
  }
  operands.append({entry->getArgument(1), entry->getArgument(2),
                   LLVM::SExtOp::create(b, loc, word, entry->getArgument(3))});
  LLVM::CallOp::create(b, loc, body, operands);
  LLVM::ReturnOp::create(b, loc, ValueRange());
}
