//===- Mma.cpp - A subgroup's matrix instructions -------------------------===//

#include "Mma.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::ingot;

static Scalars getFields(BlockBuilder &b, Value aggregate) {
  return llvm::map_to_vector(llvm::seq<int64_t>(4), [&](int64_t i) -> Value {
    return LLVM::ExtractValueOp::create(b, aggregate, i);
  });
}

static Type getFourOf(Type type) {
  return LLVM::LLVMStructType::getLiteral(type.getContext(),
                                          SmallVector<Type>(4, type));
}

Scalars ingot::loadSquares(BlockBuilder &b, Value buffer, const Index &position,
                           bool transposed) {
  Type word = b.getI32Type();
  Value base = arith::IndexCastOp::create(
      b, word, memref::ExtractAlignedPointerAsIndexOp::create(b, buffer));
  Type pointer = LLVM::LLVMPointerType::get(b.getContext(), 3);
  base = LLVM::IntToPtrOp::create(b, pointer, base);
  Value address = LLVM::GEPOp::create(b, pointer, b.getI16Type(), base,
                                      ValueRange(position.build(b, word)));
  return getFields(b,
                   NVVM::LdMatrixOp::create(
                       b, getFourOf(word), address, 4,
                       transposed ? NVVM::MMALayout::col : NVVM::MMALayout::row,
                       NVVM::LdStMatrixShapeAttr::get(b.getContext(), 8, 8),
                       NVVM::LdStMatrixEltType::B16));
}

Scalars ingot::buildMma(BlockBuilder &b, Type element, Scalars lhs, Scalars rhs,
                        ArrayRef<Value> sums) {
  if (element.isF16())
    for (Value &pair : llvm::concat<Value>(lhs, rhs))
      pair = LLVM::BitcastOp::create(b, VectorType::get(2, element), pair);
  NVVM::MMATypes type =
      element.isF16() ? NVVM::MMATypes::f16 : NVVM::MMATypes::bf16;
  return getFields(b, NVVM::MmaOp::create(b, getFourOf(b.getF32Type()), lhs,
                                          rhs, sums, {16, 8, 16}, std::nullopt,
                                          std::nullopt, std::array{type, type},
                                          std::array{NVVM::MMALayout::row,
                                                     NVVM::MMALayout::col}));
}
