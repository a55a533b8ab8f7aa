//===- BaselineHelpers.cpp - What the first x86-64 lacks ------------------===//

#include "BaselineHelpers.h"

#include "mlir/Support/LLVM.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

/// {0} is the name, {1} the type, and {2} the least power of two from which on
/// it has only integers. Adding that rounds to even; {3} then gives `%result`.
static constexpr char kRounding[] = R"(
define hidden {1} @{0}({1} %x) {{
  %size = call {1} @llvm.fabs({1} %x)
  %shifted = fadd {1} %size, {2}
  %rounded = fsub {1} %shifted, {2}
  %is_small = fcmp olt {1} %size, {2}
  %even = select i1 %is_small, {1} %rounded, {1} %size
  %is_above = fcmp ogt {1} %even, %size
  %is_below = fcmp olt {1} %even, %size
  %excess = uitofp i1 %is_above to {1}
  %lack = uitofp i1 %is_below to {1}
  %down = fsub {1} %even, %excess
  %up = fadd {1} %even, %lack
  %is_negative = fcmp olt {1} %x, 0.0
  %fraction = fsub {1} %size, %down
  %is_half = fcmp oge {1} %fraction, 0.5
  %result = select i1 {3}
  %signed = call {1} @llvm.copysign({1} %result, {1} %x)
  ret {1} %signed
})";

static constexpr std::pair<StringLiteral, const char *> kRoundings[] = {
    {"floor", "%is_negative, {0} %up, {0} %down"},
    {"ceil", "%is_negative, {0} %down, {0} %up"},
    {"round", "%is_half, {0} %up, {0} %down"},
    {"trunc", "true, {0} %down, {0} %down"},
    {"roundeven", "true, {0} %even, {0} %even"}};

/// {2} is a wider type, in which the product is exact or nearly so.
static constexpr char kMultiplyAdd[] = R"(
define hidden {1} @{0}({1} %x, {1} %y, {1} %z) {{
  %a = fpext {1} %x to {2}
  %b = fpext {1} %y to {2}
  %c = fpext {1} %z to {2}
  %product = fmul {2} %a, %b
  %sum = fadd {2} %product, %c
  %result = fptrunc {2} %sum to {1}
  ret {1} %result
})";

/// Multiplying by 2^112 corrects the exponent's bias, and normalises.
static constexpr char kExtendHalf[] = R"(
define hidden float @__extendhfsf2(half %x) {
  %narrow = bitcast half %x to i16
  %wide = sext i16 %narrow to i32
  %shifted = shl i32 %wide, 13
  %bits = and i32 %shifted, u0x8FFFE000
  %biased = bitcast i32 %bits to float
  %finite = fmul float %biased, 0x46F0000000000000
  %special_bits = or i32 %bits, u0x7F800000
  %special = bitcast i32 %special_bits to float
  %exponent = and i32 %wide, u0x7C00
  %is_special = icmp eq i32 %exponent, u0x7C00
  %result = select i1 %is_special, float %special, float %finite
  ret float %result
})";

/// Adding 2^13 times the number's power of two, or times the least normal f16,
/// rounds away the bits that an f16 lacks. 65536 stands for infinity.
static constexpr char kTruncateToHalf[] = R"(
define hidden half @__truncsfhf2(float %x) {
  %bits = bitcast float %x to i32
  %size = and i32 %bits, u0x7FFFFFFF
  %limited = call i32 @llvm.umin(i32 %size, i32 u0x47800000)
  %power = and i32 %limited, u0x7F800000
  %normal = call i32 @llvm.umax(i32 %power, i32 u0x38800000)
  %shift_bits = add i32 %normal, u0x06800000
  %shift = bitcast i32 %shift_bits to float
  %value = bitcast i32 %limited to float
  %sum = fadd float %value, %shift
  %rounded = fsub float %sum, %shift
  %biased = fmul float %rounded, 0x38F0000000000000
  %biased_bits = bitcast float %biased to i32
  %number = lshr i32 %biased_bits, 13
  %is_nan = fcmp uno float %x, %x
  %unsigned = select i1 %is_nan, i32 u0x7E00, i32 %number
  %high = lshr i32 %bits, 16
  %sign = and i32 %high, u0x8000
  %wide = or i32 %unsigned, %sign
  %narrow = trunc i32 %wide to i16
  %result = bitcast i16 %narrow to half
  ret half %result
})";

static std::string getBaselineHelperText(StringRef name) {
  if (name == "__extendhfsf2")
    return kExtendHalf;
  if (name == "__truncsfhf2")
    return kTruncateToHalf;
  StringRef stem = name;
  bool isSingle = stem.consume_back("f");
  StringRef type = isSingle ? "float" : "double";
  if (stem == "fma")
    return llvm::formatv(kMultiplyAdd, name, type,
                         isSingle ? "double" : "x86_fp80");
  for (auto [known, choice] : kRoundings)
    if (stem == known)
      return llvm::formatv(kRounding, name, type,
                           isSingle ? "8388608.0" : "4503599627370496.0",
                           llvm::formatv(choice, type));
  return "";
}

void mlir::ingot::defineBaselineHelper(StringRef name, llvm::Module &code) {
  std::string text = getBaselineHelperText(name);
  if (text.empty() || code.getFunction(name))
    return;
  llvm::SMDiagnostic error;
  if (llvm::parseAssemblyInto(llvm::MemoryBufferRef(text, name), &code,
                              /*Index=*/nullptr, error))
    llvm::reportFatalInternalError("a helper does not parse: " +
                                   error.getMessage());
}
