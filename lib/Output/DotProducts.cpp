//===- DotProducts.cpp - Dot products for a lesser processor --------------===//

#include "DotProducts.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;

static bool isMissingDotProduct(const llvm::IntrinsicInst &call,
                                const llvm::MCSubtargetInfo &processor) {
  switch (call.getIntrinsicID()) {
  case llvm::Intrinsic::x86_ssse3_pmadd_ub_sw_128:
    return !processor.checkFeatures("+ssse3");
  case llvm::Intrinsic::x86_avx2_pmadd_wd:
  case llvm::Intrinsic::x86_avx2_pmadd_ub_sw:
    return !processor.checkFeatures("+avx2");
  case llvm::Intrinsic::x86_avx512_pmaddw_d_512:
  case llvm::Intrinsic::x86_avx512_pmaddubs_w_512:
    return !processor.checkFeatures("+avx512bw");
  case llvm::Intrinsic::x86_avx512_vpdpbusd_128:
  case llvm::Intrinsic::x86_avx512_vpdpbusd_256:
    return !processor.checkFeatures("+avxvnni") &&
           !processor.checkFeatures("+avx512vnni,+avx512vl");
  case llvm::Intrinsic::x86_avx512_vpdpbusd_512:
    return !processor.checkFeatures("+avx512vnni");
  default:
    return false;
  }
}

/// Each lane of the result adds the products of a group of lanes of the last
/// two operands, and any first operand. Bytes on the left are unsigned, and a
/// sum of 16 bits saturates.
static llvm::Value *defineDotProduct(llvm::IntrinsicInst &call) {
  llvm::IRBuilder<> b(&call);
  llvm::Value *left = call.getArgOperand(call.arg_size() - 2);
  llvm::Value *right = call.getArgOperand(call.arg_size() - 1);
  auto *type = llvm::cast<llvm::FixedVectorType>(call.getType());
  unsigned bits = left->getType()->getScalarSizeInBits();
  unsigned group = type->getScalarSizeInBits() / bits;
  llvm::Value *sum = call.arg_size() > 2 ? call.getArgOperand(0)
                                         : llvm::Constant::getNullValue(type);
  for (unsigned term = 0; term < group; ++term) {
    auto lanes = llvm::createStrideMask(term, group, type->getNumElements());
    llvm::Value *x = b.CreateIntCast(b.CreateShuffleVector(left, lanes), type,
                                     /*isSigned=*/bits != 8);
    llvm::Value *y = b.CreateSExt(b.CreateShuffleVector(right, lanes), type);
    llvm::Value *product = b.CreateMul(x, y);
    sum = type->getScalarSizeInBits() == 16
              ? b.CreateBinaryIntrinsic(llvm::Intrinsic::sadd_sat, sum, product)
              : b.CreateAdd(sum, product);
  }
  return sum;
}

void ingot::expandMissingDotProducts(llvm::Function &function,
                                     const llvm::TargetMachine &machine) {
  for (llvm::Instruction &instruction :
       llvm::make_early_inc_range(llvm::instructions(function))) {
    auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (!call || !isMissingDotProduct(*call, *machine.getMCSubtargetInfo()))
      continue;
    call->replaceAllUsesWith(defineDotProduct(*call));
    call->eraseFromParent();
  }
}
