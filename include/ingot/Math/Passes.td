//===- Passes.td - Lower arithmetic to instructions --------*- tablegen -*-===//

#ifndef INGOT_MATH_PASSES_TD
#define INGOT_MATH_PASSES_TD

include "mlir/Pass/PassBase.td"

def WidenFloatsPass : Pass<"ingot-widen-floats"> {
  let summary = "Compute f16 and bf16 arithmetic in f32";
  let description = [{
    Extends the operands of each op that computes on f16 or bf16, and rounds its
    result back.

    ```mlir
    %y = math.exp %x : f16
    // becomes
    %0 = arith.extf %x : f16 to f32
    %1 = math.exp %0 : f32
    %y = arith.truncf %1 : f32 to f16
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "math::MathDialect"];
}

def ExpandFunctionsPass : Pass<"ingot-expand-functions"> {
  let summary = "Replace elementary functions by inline arithmetic";
  let description = [{
    Expands each f32, f64 or integer `math` op that is not an instruction, and
    `arith.remf`, to within the error bounds of `docs/numerics.md`. A `math.exp`
    marked `ingot.nonpositive` gets a shorter form.

    ```mlir
    %y = math.exp %x {ingot.nonpositive} : vector<8xf32>
    // becomes a lower bound, a reduction x = n ln(2) + r, five `math.fma` in r,
    // and
    %0 = arith.shli %biased_n, %c23 : vector<8xi32>
    %1 = arith.bitcast %0 : vector<8xi32> to vector<8xf32>
    %y = arith.mulf %polynomial, %1 : vector<8xf32>
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "ingot::IngotDialect",
                           "math::MathDialect", "scf::SCFDialect",
                           "vector::VectorDialect"];
}

def GuardDivisorsPass : Pass<"ingot-guard-divisors"> {
  let summary = "Keep integer divisions from trapping";
  let description = [{
    x86 traps on a division by zero, and on one of the lowest integer by -1.
    Either becomes a division by one. A division of `index` values stays as it
    is.

    ```mlir
    %q = arith.divui %x, %y : i32
    // becomes
    %0 = arith.cmpi eq, %y, %zero : i32
    %1 = arith.select %0, %one, %y : i32
    %q = arith.divui %x, %1 : i32
    ```
  }];
  let dependentDialects = ["arith::ArithDialect"];
}

def InterleaveProductsPass : Pass<"ingot-interleave-products"> {
  let summary = "Take fixed-point products of the even and the odd lanes apart";
  let description = [{
    x86 multiplies every other i32 of a vector into an i64. So 32 bits of a wide
    product, which is how a sum is requantised, take two multiplications and two
    cheap shuffles. LLVM would widen each half, with shuffles across the vector.
    Other targets are left alone.

    ```mlir
    %0 = arith.extsi %x : vector<8xi32> to vector<8xi64>
    %1 = arith.muli %0, %factor : vector<8xi64>
    %2 = arith.shrsi %1, %c31 : vector<8xi64>
    %y = arith.trunci %2 : vector<8xi64> to vector<8xi32>
    // becomes two products of vector<4xi64>, and
    %y = vector.shuffle %even, %odd [0, 8, 2, 10, 4, 12, 6, 14]
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "vector::VectorDialect"];
}

def ExpandTruncationPass : Pass<"ingot-expand-truncation"> {
  let summary = "Round scalable vectors towards zero without `vfcvt.rtz`";
  let description = [{
    QEMU 7.2, which Debian 12 ships, aborts on RISC-V's vector conversions that
    round towards zero. So on scalable vectors `math.trunc` becomes the floor of
    a magnitude, and a conversion to an integer takes a value that is already
    whole.

    ```mlir
    %n = arith.fptosi %x : vector<[8]xf32> to vector<[8]xi32>
    // becomes
    %0 = math.absf %x : vector<[8]xf32>
    %1 = math.floor %0 : vector<[8]xf32>
    %2 = math.copysign %1, %x : vector<[8]xf32>
    %n = llvm.intr.lrint(%2) : (vector<[8]xf32>) -> vector<[8]xi32>
    ```
  }];
  let dependentDialects = ["LLVM::LLVMDialect", "arith::ArithDialect",
                           "math::MathDialect"];
}

def ExpandMinMaxPass : Pass<"ingot-expand-min-max"> {
  let summary = "Replace minimum, maximum and clamp by selects";
  let description = [{
    Ordering -0 below +0 makes `arith.maximumf` cost up to six instructions on
    x86. This pass gives that up and still propagates NaN, which takes one
    instruction if an operand is a constant. `arith.maxnumf` and
    `arith.minnumf` become selects too, and still ignore NaN.

    RISC-V has instructions for those two, and keeps them. There a lower bound
    on a sum or a difference of vectors is one integer instruction.

    ```mlir
    %y = arith.maximumf %x, %zero : f32
    // becomes
    %0 = arith.cmpf olt, %x, %zero : f32
    %y = arith.select %0, %zero, %x : f32
    ```
  }];
  let dependentDialects = ["arith::ArithDialect"];
}

def ExpandConversionsPass : Pass<"ingot-expand-conversions"> {
  let summary = "Convert to and from f16 and bf16 without a library";
  let description = [{
    Expands every conversion to f16, and to or from bf16, into conversions
    between f16, f32 and f64 that are instructions, and integer arithmetic. The
    result is rounded once, to nearest even. If the module's target has no
    instructions for f16, its conversions become integer arithmetic too.

    ```mlir
    %y = arith.extf %x : bf16 to f32
    // becomes
    %0 = arith.bitcast %x : bf16 to i16
    %1 = arith.extui %0 : i16 to i32
    %2 = arith.shli %1, %c16 : i32
    %y = arith.bitcast %2 : i32 to f32
    ```
  }];
  let dependentDialects = ["LLVM::LLVMDialect", "arith::ArithDialect",
                           "math::MathDialect"];
}

def CarryBF16AsI16Pass : Pass<"ingot-carry-bf16-as-i16"> {
  let summary = "Load, store, select and shuffle bf16 values as i16";
  let description = [{
    LLVM keeps a bf16 in an f32 register and calls `__truncsfbf2` to get it back,
    even if it was only moved. This pass changes the type of every op that only
    moves values. Signatures and the types of buffers stay as they are. The
    same goes for f16, if the module's target has no instructions for it.

    ```mlir
    %y = memref.load %buffer[] : memref<bf16>
    // becomes
    %0 = builtin.unrealized_conversion_cast %buffer : memref<bf16> to memref<i16>
    %1 = memref.load %0[] : memref<i16>
    %y = arith.bitcast %1 : i16 to bf16  // Unless its users take the i16.
    ```
  }];
  let dependentDialects = ["arith::ArithDialect"];
}

def VerifyArithmeticPass : Pass<"ingot-verify-arithmetic"> {
  let summary = "Report arithmetic that would need a library";
  let description = [{
    Fails on the first `arith` or `math` op that is not an instruction, has an
    unsupported type, or asks for a directed rounding.

    ```mlir
    // error: 'math.exp' is not supported on 'f128'
    %y = math.exp %x : f128
    ```
  }];
}

#endif // INGOT_MATH_PASSES_TD
