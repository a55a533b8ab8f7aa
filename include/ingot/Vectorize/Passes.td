//===- Passes.td - Passes that make vector code ------------*- tablegen -*-===//

#ifndef INGOT_VECTORIZE_PASSES_TD
#define INGOT_VECTORIZE_PASSES_TD

include "mlir/Pass/PassBase.td"

def VectorizePass : Pass<"ingot-vectorize", "::mlir::func::FuncOp"> {
  let summary = "Rewrite register-tile generics as loops of vector ops";
  let description = [{
    Takes each `linalg.generic` that has an `ingot.vector` attribute, and whose
    operands are `memref.reinterpret_cast`s of flat buffers. Accumulators become
    loop-carried vectors. The tail of the vector loop is peeled, and only its
    last vector is masked.

    An operand's stride along the vector loop decides how it is read: 1 is a
    vector load, and 0 is a scalar load that stays scalar until it meets a
    vector. Otherwise it is a block transposed in registers, where the unrolled
    rows make one, or else a gather.

    If the module's target has scalable vectors, the vector loop has no tail.
    Each turn asks for its length, and works under a `vector.create_mask` of
    that. The rows of a `memref.alloca` marked `ingot.registers` become values.
    With one lane, the code is scalar on any target.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def PinSplatsPass : Pass<"ingot-pin-splats", "::mlir::func::FuncOp"> {
  let summary = "Decide where a loop's constant scalable vectors are made";
  let description = [{
    LLVM hoists a constant vector out of all loops or out of none, and then
    spills it or remakes it on every turn. This pass counts the registers that an
    innermost loop leaves free, and makes as many addends of its multiply-adds as
    fit just before it. The same goes for the vectors that an `scf.while` starts
    from. Each comes from a scalar that has passed through an empty piece of
    assembly. The other constants are made where they are used, at the loop's
    vector length.

    ```mlir
    %c = arith.constant 0.5 : f32
    %0 = llvm.inline_asm has_side_effects "", "=f,0" %c : (f32) -> f32
    %half = vector.broadcast %0 : f32 to vector<[8]xf32>
    scf.for ... {
      %y = math.fma %p, %x, %half : vector<[8]xf32>
    ```
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::arith::ArithDialect",
    "::mlir::ub::UBDialect", "::mlir::vector::VectorDialect"
  ];
}

def SetVectorLengthPass
    : Pass<"ingot-set-vector-length", "::mlir::func::FuncOp"> {
  let summary = "Replace the masks of scalable vectors by a vector length";
  let description = [{
    A mask takes two instructions to make, and a register that a full tile does
    not have. So each load, store, gather, scatter and select of a scalable
    vector under a `vector.create_mask` becomes one of LLVM's intrinsics that
    take a length, which must not exceed the vector's. A gather or a scatter of
    evenly spaced elements becomes a strided access. The arithmetic between them
    stays as it is, and LLVM shortens it to the length that its users need.

    ```mlir
    %mask = vector.create_mask %n : vector<[8]xi1>
    vector.maskedstore %buffer[%i], %mask, %x
        : memref<?xf32>, vector<[8]xi1>, vector<[8]xf32>
    // becomes
    llvm.call_intrinsic "llvm.vp.store"(%x, %address, %true, %n32)
    ```
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::arith::ArithDialect"
  ];
}

def CanonicalizeMasksPass
    : Pass<"ingot-canonicalize-masks", "::mlir::func::FuncOp"> {
  let summary = "Simplify masked vector ops, and no others";
  let description = [{
    - A `vector.create_mask` that is empty, or that the bounds and steps of
      `scf.for` loops make full, becomes a constant.
    - The mask of a `vector.mask` moves into the op that it holds. A transfer or
      a gather combines it with its own mask, a reduction gets its identity in
      the disabled lanes, and a pass-through becomes an `arith.select`. A
      contraction or an outer product keeps a mask that is not uniform.
    - An all-true mask is dropped from a transfer, a load, a store or a select.
      Under an all-false mask a read is its padding or pass-through, a
      reduction is its accumulator, and a write is erased. No other write is
      ever erased or copied.
    - A read of what was just written under the same mask becomes a select
      between the written vector and the read's padding. On a memref, nothing
      between the two may write to any memory.

    ```mlir
    %max = vector.mask %mask {
      vector.reduction <maximumf>, %x : vector<4xf32> into f32
    } : vector<4xi1> -> f32
    ```

    becomes

    ```mlir
    %lowest = arith.constant dense<0xFF800000> : vector<4xf32>
    %terms = arith.select %mask, %x, %lowest : vector<4xi1>, vector<4xf32>
    %max = vector.reduction <maximumf>, %terms : vector<4xf32> into f32
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::vector::VectorDialect"
  ];
}

#endif // INGOT_VECTORIZE_PASSES_TD
