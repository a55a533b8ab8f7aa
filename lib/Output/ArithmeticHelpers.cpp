//===- ArithmeticHelpers.cpp - What libgcc would supply -------------------===//

#include "ArithmeticHelpers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/IntegerDivision.h"

using namespace mlir;
using namespace mlir::ingot;

using HelperBuilder = llvm::IRBuilder<>;

static constexpr double kWordRange = 0x1p32;

static llvm::BasicBlock *appendBlock(HelperBuilder &b) {
  return llvm::BasicBlock::Create(b.getContext(), "",
                                  b.GetInsertBlock()->getParent());
}

/// Adds `x` once for each bit of `y`, so the time follows the size of `y`.
static void buildMultiplication(HelperBuilder &b, llvm::Value *x,
                                llvm::Value *y) {
  llvm::BasicBlock *entry = b.GetInsertBlock();
  llvm::BasicBlock *loop = appendBlock(b);
  llvm::BasicBlock *exit = appendBlock(b);
  b.CreateBr(loop);
  b.SetInsertPoint(loop);
  auto carry = [&](llvm::Value *first) {
    llvm::PHINode *value = b.CreatePHI(x->getType(), 2);
    value->addIncoming(first, entry);
    return value;
  };
  llvm::Value *zero = llvm::Constant::getNullValue(x->getType());
  llvm::PHINode *sum = carry(zero);
  llvm::PHINode *term = carry(x);
  llvm::PHINode *bits = carry(y);
  llvm::Value *isSet = b.CreateTrunc(bits, b.getInt1Ty());
  llvm::Value *nextSum = b.CreateAdd(sum, b.CreateSelect(isSet, term, zero));
  llvm::Value *nextBits = b.CreateLShr(bits, 1);
  sum->addIncoming(nextSum, loop);
  term->addIncoming(b.CreateShl(term, 1), loop);
  bits->addIncoming(nextBits, loop);
  b.CreateCondBr(b.CreateIsNull(nextBits), exit, loop);
  b.SetInsertPoint(exit);
  b.CreateRet(nextSum);
}

static void buildDivision(HelperBuilder &b, llvm::Instruction::BinaryOps opcode,
                          llvm::Value *x, llvm::Value *y,
                          const Target &target) {
  bool isRemainder =
      opcode == llvm::Instruction::URem || opcode == llvm::Instruction::SRem;
  // Nearly all operands are sizes and indices, which fit one instruction.
  if (llvm::is_contained(llvm::split(target.features, ','), "+m")) {
    llvm::BasicBlock *narrow = appendBlock(b);
    llvm::BasicBlock *wide = appendBlock(b);
    b.CreateCondBr(
        b.CreateIsNull(b.CreateLShr(b.CreateOr(x, y), target.pointerBits)),
        narrow, wide);
    b.SetInsertPoint(narrow);
    llvm::Type *word = b.getIntNTy(target.pointerBits);
    llvm::Value *result = b.CreateBinOp(
        isRemainder ? llvm::Instruction::URem : llvm::Instruction::UDiv,
        b.CreateTrunc(x, word), b.CreateTrunc(y, word));
    b.CreateRet(b.CreateZExt(result, x->getType()));
    b.SetInsertPoint(wide);
  }
  auto *division = cast<llvm::BinaryOperator>(b.CreateBinOp(opcode, x, y));
  b.CreateRet(division);
  if (isRemainder)
    llvm::expandRemainder(division);
  else
    llvm::expandDivision(division);
}

/// Converts an unsigned i64 with one rounding.
static llvm::Value *buildToFloat(HelperBuilder &b, llvm::Value *x,
                                 llvm::Type *type) {
  auto convertWord = [&](llvm::Value *wide) {
    return b.CreateUIToFP(b.CreateTrunc(wide, b.getInt32Ty()), type);
  };
  llvm::Value *high = b.CreateLShr(x, 32);
  if (type->isDoubleTy())
    return b.CreateFAdd(b.CreateFMul(convertWord(high),
                                     llvm::ConstantFP::get(type, kWordRange)),
                        convertWord(x));
  // The top 32 bits round as the whole does, if their last says whether any
  // further one is set.
  llvm::Value *shift =
      b.CreateSub(b.getInt64(64), b.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz,
                                                          high, b.getFalse()));
  llvm::Value *top = b.CreateLShr(x, shift);
  llvm::Value *isInexact = b.CreateICmpNE(b.CreateShl(top, shift), x);
  llvm::Value *rounded =
      convertWord(b.CreateOr(top, b.CreateZExt(isInexact, b.getInt64Ty())));
  llvm::Value *exponent = b.CreateShl(b.CreateTrunc(shift, b.getInt32Ty()),
                                      type->getFPMantissaWidth() - 1);
  return b.CreateBitCast(
      b.CreateAdd(b.CreateBitCast(rounded, b.getInt32Ty()), exponent), type);
}

/// Converts to an unsigned i64. Each step is exact.
static llvm::Value *buildFromFloat(HelperBuilder &b, llvm::Value *x) {
  llvm::Type *type = x->getType();
  llvm::Value *high = b.CreateFPToUI(
      b.CreateFMul(x, llvm::ConstantFP::get(type, 1 / kWordRange)),
      b.getInt32Ty());
  llvm::Value *rest =
      b.CreateFSub(x, b.CreateFMul(b.CreateUIToFP(high, type),
                                   llvm::ConstantFP::get(type, kWordRange)));
  llvm::Value *low = b.CreateFPToUI(rest, b.getInt32Ty());
  return b.CreateOr(b.CreateShl(b.CreateZExt(high, b.getInt64Ty()), 32),
                    b.CreateZExt(low, b.getInt64Ty()));
}

/// Converts between an i64 and a float, in the direction that `x` implies.
static llvm::Value *buildConversion(HelperBuilder &b, llvm::Value *x,
                                    llvm::Type *result, bool isSigned) {
  bool toFloat = result->isFloatingPointTy();
  auto convert = [&](llvm::Value *magnitude) {
    return toFloat ? buildToFloat(b, magnitude, result)
                   : buildFromFloat(b, magnitude);
  };
  if (!isSigned)
    return convert(x);
  auto negate = [&](llvm::Value *value) {
    return value->getType()->isIntegerTy() ? b.CreateNeg(value)
                                           : b.CreateFNeg(value);
  };
  llvm::Value *zero = llvm::Constant::getNullValue(x->getType());
  llvm::Value *isNegative =
      toFloat ? b.CreateICmpSLT(x, zero) : b.CreateFCmpOLT(x, zero);
  llvm::Value *magnitude = convert(b.CreateSelect(isNegative, negate(x), x));
  return b.CreateSelect(isNegative, negate(magnitude), magnitude);
}

static llvm::Function *startHelper(HelperBuilder &b, StringRef name,
                                   llvm::Type *result,
                                   ArrayRef<llvm::Type *> parameters,
                                   llvm::Module &code) {
  auto *helper = llvm::Function::Create(
      llvm::FunctionType::get(result, parameters, /*isVarArg=*/false),
      llvm::GlobalValue::ExternalLinkage, name, code);
  helper->setVisibility(llvm::GlobalValue::HiddenVisibility);
  // rv64 keeps 32-bit values sign-extended, whatever their sign.
  if (result->isIntegerTy(32))
    helper->addRetAttr(llvm::Attribute::SExt);
  b.SetInsertPoint(llvm::BasicBlock::Create(b.getContext(), "", helper));
  return helper;
}

void ingot::defineArithmeticHelper(StringRef name, const Target &target,
                                   llvm::Module &code) {
  if (code.getFunction(name))
    return;
  HelperBuilder b(code.getContext());
  // The names spell a type as GCC's machine modes do.
  for (auto [mode, bits] : {std::pair{"si", 32}, {"di", 64}, {"ti", 128}}) {
    for (auto [stem, opcode] : {std::pair{"__mul", llvm::Instruction::Mul},
                                {"__div", llvm::Instruction::SDiv},
                                {"__udiv", llvm::Instruction::UDiv},
                                {"__mod", llvm::Instruction::SRem},
                                {"__umod", llvm::Instruction::URem}}) {
      if (name != (Twine(stem) + mode + "3").str())
        continue;
      llvm::Type *type = b.getIntNTy(bits);
      llvm::Function *helper = startHelper(b, name, type, {type, type}, code);
      if (opcode == llvm::Instruction::Mul)
        buildMultiplication(b, helper->getArg(0), helper->getArg(1));
      else
        buildDivision(b, opcode, helper->getArg(0), helper->getArg(1), target);
    }
  }

  for (auto [mode, real] :
       {std::pair{"sf", b.getFloatTy()}, {"df", b.getDoubleTy()}}) {
    if (real->getScalarSizeInBits() > target.scalarFloatBits)
      continue;
    auto define = [&](const Twine &spelling, llvm::Type *from, llvm::Type *to,
                      bool isSigned) {
      if (name != spelling.str())
        return;
      llvm::Function *helper = startHelper(b, name, to, from, code);
      b.CreateRet(buildConversion(b, helper->getArg(0), to, isSigned));
    };
    define(Twine("__floatdi") + mode, b.getInt64Ty(), real, true);
    define(Twine("__floatundi") + mode, b.getInt64Ty(), real, false);
    define(Twine("__fix") + mode + "di", real, b.getInt64Ty(), true);
    define(Twine("__fixuns") + mode + "di", real, b.getInt64Ty(), false);
  }
}
