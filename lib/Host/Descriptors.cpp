//===- Descriptors.cpp - From C pointers to memrefs -----------------------===//

#include "Descriptors.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;

bool ingot::isFlatBuffer(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  return buffer && buffer.getRank() == 1 && buffer.getLayout().isIdentity() &&
         !buffer.getMemorySpace();
}

Value ingot::buildPointer(OpBuilder &b, Location loc, Value buffer) {
  Value address = arith::IndexCastOp::create(
      b, loc, b.getI64Type(),
      memref::ExtractAlignedPointerAsIndexOp::create(b, loc, buffer));
  return LLVM::IntToPtrOp::create(b, loc, b.getType<LLVM::LLVMPointerType>(),
                                  address);
}

Value ingot::buildFlatBuffer(OpBuilder &b, Location loc, Type type,
                             Value pointer, Value elements) {
  Type perAxis = LLVM::LLVMArrayType::get(b.getI64Type(), 1);
  Type fields = LLVM::LLVMStructType::getLiteral(
      b.getContext(),
      {pointer.getType(), pointer.getType(), b.getI64Type(), perAxis, perAxis});
  auto descriptor = MemRefDescriptor::poison(b, loc, fields);
  descriptor.setAllocatedPtr(b, loc, pointer);
  descriptor.setAlignedPtr(b, loc, pointer);
  descriptor.setConstantOffset(b, loc, 0);
  descriptor.setSize(b, loc, 0, elements);
  descriptor.setConstantStride(b, loc, 0, 1);
  return UnrealizedConversionCastOp::create(b, loc, type, Value(descriptor))
      .getResult(0);
}
