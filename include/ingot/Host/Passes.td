//===- Passes.td - The host function and its C interface ---*- tablegen -*-===//

#ifndef INGOT_HOST_PASSES_TD
#define INGOT_HOST_PASSES_TD

include "mlir/Pass/PassBase.td"

//===----------------------------------------------------------------------===//
// Planning
//===----------------------------------------------------------------------===//

def ScalarizeControlPass : Pass<"ingot-scalarize-control", "func::FuncOp"> {
  let summary = "Computes counters and conditions as scalars, for a GPU's host";
  let description = [{
    TOSA and ONNX keep a loop's counter and a branch's condition in tensors. Where
    `@main` reads a tensor of at most 16 elements that follows from constants and
    sizes by plain arithmetic, each element becomes a scalar. If control flow
    carries such a tensor of one element, it carries the scalar instead.

    ```mlir
    scf.while (%i = %zero) : (tensor<i32>) -> tensor<i32> {
      %less = linalg.generic ... ins(%i) { arith.cmpi slt, %in, %c10 : i32 }
      %again = tensor.extract %less[] : tensor<i1>
    // becomes
    scf.while (%i = %c0) : (i32) -> i32 {
      %again = arith.cmpi slt, %i, %c10 : i32
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "linalg::LinalgDialect",
                           "tensor::TensorDialect"];
}

def BufferizeHostPass : Pass<"ingot-bufferize-host", "ModuleOp"> {
  let summary = "Turns the tensors of `@main` into flat buffers";
  let description = [{
    Each result of a dispatch gets a `memref.alloc`, or the caller's output if it
    is returned. A tensor that control flow carries gets one buffer, which each
    yield copies to, if its shape is the same on every path. Otherwise its buffer
    and its sizes are passed on. Weights become views of one argument, 64-byte aligned and in
    the order of their first use, which the module's `ingot.weights` records.

    `@main` then takes the dimensions, inputs and outputs, each marked with an
    `ingot.role`, and returns a status. A new function, `@main.shapes`, checks the
    dimensions and returns a status and the sizes of all outputs. A size that
    depends on data is checked where it arises. An output that has one is listed
    in `ingot.allocated_outputs`, and `@main` returns its buffer and its sizes.

    ```mlir
    %y = ingot.dispatch @relu ins(%x : tensor<2x4xf32>)
        outs(%empty : tensor<2x4xf32>) -> tensor<2x4xf32>
    return %y : tensor<2x4xf32>
    // becomes
    ingot.dispatch @relu ins(%input : memref<8xf32>) outs(%output : memref<8xf32>)
    return %ok : i32
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "cf::ControlFlowDialect",
                           "memref::MemRefDialect", "IngotDialect"];
}

def SinkReadsPass : Pass<"ingot-sink-reads", "ModuleOp"> {
  let summary = "Moves the host's reads of a GPU's memory into kernels";
  let description = [{
    A scalar that `@main` computes from a buffer's elements, such as the offset of
    a slice, is computed at the start of each kernel that takes it. It is an error
    if a branch, a loop or a size depends on one. The host reads weights from its
    own copy.

    ```mlir
    %offset = memref.load %position[%c0] : memref<1xindex>
    ingot.dispatch @slice ins(%offset, %x : index, memref<8xf32>) outs(...)
    // becomes, with the load in a copy of the kernel
    ingot.dispatch @slice_0 ins(%x, %position : memref<8xf32>, memref<1xindex>) outs(...)
    ```
  }];
}

def DistributeTasksPass : Pass<"ingot-distribute-tasks", "ModuleOp"> {
  let summary = "Makes each kernel a function of a range of tasks";
  let description = [{
    The iterations of a kernel's `scf.forall` loops are numbered one loop after
    another, with the last dimension fastest. The kernel takes `begin`, `end` and
    `worker`. Each dispatch gets the number of tasks, and from `ingot.cycles` the
    number from which on threads pay. A kernel that writes to memory outside
    such loops is one task, unless that memory is a variable on its stack, which
    each range then sets for itself.

    ```mlir
    scf.forall (%i, %j) in (%rows, 4) { ... } {ingot.cycles = 100 : i64}
    // becomes
    scf.for %task = %begin to %end step %c1 {
      %j = arith.remui %task, %c4 : index
      %i = arith.divui %task, %c4 : index
      ...
    }
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "scf::SCFDialect",
                           "IngotDialect"];
}

def HoistScratchPass : Pass<"ingot-hoist-scratch", "ModuleOp"> {
  let summary = "Moves the allocations of kernels to their dispatches";
  let description = [{
    Each `memref.alloc` of a kernel becomes a 64-byte aligned part of the worker's
    slice of one more destination. A dispatch that never runs in parallel
    allocates a single slice.

    ```mlir
    %row = memref.alloc() : memref<100xf32>
    // becomes
    %slice = arith.muli %worker, %c448 : index
    %row = memref.view %scratch[%slice][] : memref<?xi8> to memref<100xf32>
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "memref::MemRefDialect",
                           "IngotDialect"];
}

def AddStatusPass : Pass<"ingot-add-status", "ModuleOp"> {
  let summary = "Gives the kernels that can fail a status word";
  let description = [{
    A kernel with an `ingot.checked_index` or a `cf.assert` gets one more
    destination. `@main` clears that word first, and returns it last. For a GPU
    the word is an argument of `@main`, which the host never reads.

    ```mlir
    %status = memref.alloc() : memref<1xi32>
    memref.store %ok, %status[%c0] : memref<1xi32>
    ingot.dispatch @gather ins(...) outs(%rows, %status : ...)
    %result = memref.load %status[%c0] : memref<1xi32>
    return %result : i32
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "memref::MemRefDialect",
                           "IngotDialect"];
}

def PlanArenaPass : Pass<"ingot-plan-arena", "ModuleOp"> {
  let summary = "Places the allocations of `@main` in one arena";
  let description = [{
    A buffer lives from its first use to its last, and all through any loop or
    branch that uses it from outside. Buffers whose sizes are multiples of the
    same run-time product are packed together in units of that product, the
    largest first, and these groups are stacked. Every offset is a multiple of 64.

    An allocation stays as it is if its size depends on data, or if it leaves its
    block. A new function, `@main.arena_bytes`, returns a status and the arena's size.

    ```mlir
    %buffer = memref.alloc() : memref<100xf32>
    // becomes
    %buffer = memref.view %arena[%c448][] : memref<?xi8> to memref<100xf32>
    ```
  }];
  let options = [
    Option<"gaps", "gaps", "bool", "false",
           "Leave at least 64 unused bytes after each buffer that is not empty">
  ];
  let dependentDialects = ["arith::ArithDialect", "cf::ControlFlowDialect",
                           "memref::MemRefDialect", "IngotDialect"];
}

def DeallocatePass : Pass<"ingot-deallocate", "ModuleOp"> {
  let summary = "Gives each allocation of `@main` one owner, which frees it";
  let description = [{
    A block owns the buffers that it allocates, and those that control flow gives
    it. It passes a buffer on, to a loop or through its terminator, only as the
    buffer's last use; otherwise it passes a copy. It frees the rest after their
    last use. So a loop holds no more blocks after many iterations than after one.

    ```mlir
    scf.for ... iter_args(%old = %first) -> memref<?xf32> {
      %new = memref.alloc(%size) : memref<?xf32>
      ingot.dispatch @append ins(%old : memref<?xf32>) outs(%new : memref<?xf32>)
      memref.dealloc %old : memref<?xf32> // added
      scf.yield %new : memref<?xf32>
    }
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "memref::MemRefDialect"];
}

def GuardSizesPass : Pass<"ingot-guard-sizes", "ModuleOp"> {
  let summary = "Makes arithmetic on sizes fail where it would wrap or trap";
  let description = [{
    Guards the sums, differences and products of indices that lead to an assertion
    or to an allocation, and each division in `@main`. `@main.shapes` has already
    done so for the sizes that follow from the dimensions.

    ```mlir
    cf.assert %fits, "a size overflows" // added, after a product in i128
    %elements = arith.muli %rows, %columns : index
    %buffer = memref.alloc(%elements) : memref<?xf32>
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "cf::ControlFlowDialect"];
}

//===----------------------------------------------------------------------===//
// Fleets
//===----------------------------------------------------------------------===//

def ShareWeightsPass : Pass<"ingot-share-weights", "ModuleOp"> {
  let summary = "Stores once the weights that the levels of a fleet have in common";
  let description = [{
    Gives every level the same `ingot.weights`: those of the best level, and then
    those that each other one adds. Each view of the weights moves to its new
    offset. Two weights are the same if their data and their layout are.

    ```mlir
    %bias = memref.view %weights[%c4096][] : memref<?xi8> to memref<32xf32>
    // becomes, where the level before has the same bias at 8192
    %bias = memref.view %weights[%c8192][] : memref<?xi8> to memref<32xf32>
    ```
  }];
  let dependentDialects = ["arith::ArithDialect"];
}

def ShareArenaPass : Pass<"ingot-share-arena", "ModuleOp"> {
  let summary = "Lets every level of a fleet ask for the largest arena";
  let description = [{
    Replaces each level's `@main.arena_bytes` with one function that makes the
    checks of them all. So an arena that is enough on one processor is enough on
    any, and one that is too small is refused on all.

    ```mlir
    %bytes = arith.maxsi %for_v4, %for_v3 : index
    return %ok, %bytes : i32, index
    ```
  }];
  let dependentDialects = ["arith::ArithDialect"];
}

//===----------------------------------------------------------------------===//
// Verification
//===----------------------------------------------------------------------===//

def VerifyMemoryPass : Pass<"ingot-verify-memory", "ModuleOp"> {
  let summary = "Fails if a buffer can leak, or overlap another";
  let description = [{
    Each buffer on the heap must be freed or passed on exactly once, by the block
    that owns it, and not be used after that. Only `@main` may allocate. Views of
    the arena that are live at once must be provably apart, for all dimensions.

    ```mlir
    // error: this buffer has no owner: nothing frees it or passes it on
    %buffer = memref.alloc(%n) : memref<?xf32>
    ```
  }];
}

def VerifyStackPass : Pass<"ingot-verify-stack", "ModuleOp"> {
  let summary = "Fails if the stack of a call is unbounded";
  let description = [{
    Each `llvm.alloca` must have a constant size and stand in its function's first
    block, and no function may call itself, directly or through others.

    ```mlir
    // error: the stack of 'kernel' is unbounded: ...
    %array = llvm.alloca %n x f32 : (i64) -> !llvm.ptr
    ```
  }];
}

//===----------------------------------------------------------------------===//
// Lowering to the LLVM dialect
//===----------------------------------------------------------------------===//

def LowerAllocationsPass : Pass<"ingot-lower-allocations", "ModuleOp"> {
  let summary = "Makes the allocations of `@main` call the caller's allocator";
  let description = [{
    `@main` takes a heap, which records the blocks that it holds, so that the
    entry point can free them after an error. `ingot.statistics` gets the most
    that it holds at once. An allocation that fails is such an error.

    ```mlir
    %buffer = memref.alloc(%n) : memref<?xf32>
    // becomes
    %block = llvm.call @main.allocate(%heap, %bytes)
    cf.assert %not_null, "the allocator has no memory"
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "cf::ControlFlowDialect",
                           "LLVM::LLVMDialect", "memref::MemRefDialect",
                           "IngotDialect"];
}

def ExpandCheckedIndexPass
    : Pass<"ingot-expand-checked-index", "func::FuncOp"> {
  let summary = "Expands `ingot.checked_index` into a clamp and a report";
  let description = [{
    A kernel goes on with the nearest valid index and sets its status word. It
    stops if the axis is empty, where no index is valid. The host function stops
    at any index that is out of range.

    ```mlir
    %row = ingot.checked_index %token, %c100 : index
    // becomes
    %low = arith.maxsi %token, %c0 : index
    %row = arith.minsi %low, %c99 : index
    %outside = arith.cmpi uge, %token, %c100 : index
    scf.if %outside { memref.atomic_rmw assign %code, %status[%c0] ... }
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "cf::ControlFlowDialect",
                           "memref::MemRefDialect", "scf::SCFDialect",
                           "vector::VectorDialect"];
}

def ExpandCopiesPass : Pass<"ingot-expand-copies", "func::FuncOp"> {
  let summary = "Expands strided copies into loops";
  let description = [{
    Upstream lowers a `memref.copy` that is no `memcpy` to a call into MLIR's
    runtime library, which the output must not need.

    ```mlir
    memref.copy %column, %row : memref<4xf32, strided<[8]>> to memref<4xf32>
    // becomes
    scf.for %i = %c0 to %c4 step %c1 {
      %element = memref.load %column[%i] : memref<4xf32, strided<[8]>>
      memref.store %element, %row[%i] : memref<4xf32>
    }
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "scf::SCFDialect"];
}

def PruneResultsPass : Pass<"ingot-prune-results", "::mlir::ModuleOp"> {
  let summary = "Drop the results of private functions that callers can know";
  let description = [{
    A result goes if it is a constant or repeats an earlier one, wherever it is
    not poison, and so do the ops that are then dead. The sizes of a thousand
    outputs are mostly of these kinds, and as one struct of results they would
    take LLVM quadratic time and memory.

    ```mlir
    return %status, %n, %c4, %n : i32, index, index, index
    ```

    becomes

    ```mlir
    return %status, %n : i32, index
    ```
  }];
}

def HoistAllocasPass : Pass<"ingot-hoist-allocas", "func::FuncOp"> {
  let summary = "Moves stack allocations to the start of their function";
  let description = [{
    In LLVM an `alloca` in a loop takes more stack with each iteration, and is
    never promoted to registers. One of a dynamic size is an error, since a call
    promises a bounded stack.

    ```mlir
    scf.for ... { %tile = memref.alloca() : memref<6x16xf32> ... }
    // becomes
    %tile = memref.alloca() : memref<6x16xf32>
    scf.for ... { ... }
    ```
  }];
}

def LowerAssertionsPass : Pass<"ingot-lower-assertions", "func::FuncOp"> {
  let summary = "Makes a failed `cf.assert` return an error code";
  let description = [{
    The code is the assertion's `ingot.status`, or else a shape mismatch. A kernel
    writes it to its status word; a host function returns it as its first result.
    Structured control flow must be gone.

    ```mlir
    cf.assert %equal, "sizes differ"
    // becomes
    cf.cond_br %equal, ^next, ^failed(%c5_i32 : i32)
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "memref::MemRefDialect",
                           "ub::UBDialect"];
}

def PoisonArenaPass : Pass<"ingot-poison-arena", "ModuleOp"> {
  let summary = "Tells AddressSanitizer which parts of the arena are in use";
  let description = [{
    `@main` poisons the whole arena first, and unpoisons it before each return.
    A buffer is unpoisoned only for the length of an op that accesses it, so a
    kernel can reach nothing but its own operands. Assertions must have become
    returns already.

    ```mlir
    llvm.call @__asan_unpoison_memory_region(%address, %bytes)
    ingot.dispatch @relu ins(%input : memref<8xf32>) outs(%buffer : memref<8xf32>)
    llvm.call @__asan_poison_memory_region(%address, %bytes)
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "LLVM::LLVMDialect",
                           "memref::MemRefDialect"];
}

def LowerDispatchesPass : Pass<"ingot-lower-dispatches", "ModuleOp"> {
  let summary = "Turns dispatches into tables, and kernels into C tasks";
  let description = [{
    Each straight run of dispatches becomes a constant table, which one shared
    loop walks, so that the size of the code follows the number of distinct
    kernels. An operand is an offset from one of a few bases on the stack, so
    tables need no relocations. Each kernel becomes an `ingot_task` that reads
    its operands from an array.

    For a GPU the kernels stay as they are, and `ingot.launched` lists them. The
    loop calls the runtime to launch each, and so does a copy to move its bytes.

    ```mlir
    ingot.dispatch @relu tasks(%c8) ins(%x : memref<8xf32>) outs(%y : memref<8xf32>)
    // becomes, after the stores that fill %bases
    %table = llvm.mlir.addressof @main.table0 : !llvm.ptr
    llvm.call @main.walk(%table, %words, %bases, %arguments, %executor)
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "LLVM::LLVMDialect",
                           "memref::MemRefDialect", "IngotDialect"];
}

def AddEntryPointsPass : Pass<"ingot-add-entry-points", "ModuleOp"> {
  let summary = "Adds the functions that C calls";
  let description = [{
    They check their arguments and call the host functions, which become
    private. The weights are the external symbol `ingot_weights`.

    ```c
    size_t ingot_arena_bytes(const int64_t *dims, int32_t workers);
    int ingot_output_shapes(const int64_t *dims, int64_t *sizes);
    int ingot_run(void *arena, size_t arena_bytes, const int64_t *dims,
                  const void *const *inputs, void *const *outputs,
                  const struct ingot_executor *executor);
    ```

    `ingot_arena_bytes` returns 0 for dimensions that the other two refuse. A
    model with a heap also gets `ingot_run_ex`, and its `ingot_run` only fails.
    On x86 the arena's first 64 bytes are left to the check of the processor.

    A GPU has `ingot_enqueue` in place of `ingot_run`. It takes the runtime's queue
    and the device's weights, and keeps any status word at the start of the arena.
  }];
  let dependentDialects = ["arith::ArithDialect", "cf::ControlFlowDialect",
                           "LLVM::LLVMDialect", "memref::MemRefDialect",
                           "IngotDialect"];
}

def ConvertToLLVMDialectPass : Pass<"ingot-convert-to-llvm", "ModuleOp"> {
  let summary = "Converts all that is left to the LLVM dialect";
  let description = [{
    Applies upstream's conversions at once, gives private functions internal
    linkage, and reports any op that remains or that would need an allocator.

    ```mlir
    func.func private @f(%i: index) { ... }
    // becomes
    llvm.func internal @f(%i: i64) attributes {no_unwind} { ... }
    ```
  }];
  let dependentDialects = ["arith::ArithDialect", "LLVM::LLVMDialect"];
}

#endif // INGOT_HOST_PASSES_TD
