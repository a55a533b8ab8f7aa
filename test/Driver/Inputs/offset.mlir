// y[n][c] = x[n][c] + w[c], as the last stage leaves a model, so that tests of
// the driver do not depend on what the other stages decide.
module attributes {
  ingot.stage = "llvm",
  ingot.target = "x86-64-v3",
  ingot.interface = #ingot.interface<
    inputs = [#ingot.port<name = "x", type = tensor<?x4xf32>, dimensions = [0]>],
    outputs = [#ingot.port<name = "y", type = tensor<?x4xf32>>],
    dimensions = [#ingot.dimension<name = "batch", low = 1, high = 8>]>,
  ingot.weights = [
    #ingot.weight<type = tensor<3xi8>, data = dense<[1, 2, 3]> : tensor<3xi8>>,
    #ingot.weight<type = tensor<4xf32>, data = dense<[10.0, 20.0, 30.0, 40.0]> : tensor<4xf32>>],
  ingot.statistics = {kernels = 1, dispatches = 1, fallback_kernels = 0, table_bytes = 0,
                      arena_fixed_bytes = 128, arena_worker_bytes = 64}
} {
  llvm.mlir.global external hidden constant @ingot_weights() : !llvm.array<128 x i8>

  llvm.func @kernel(%args: !llvm.ptr, %begin: i64, %end: i64, %worker: i32) {
    %one = llvm.mlir.constant(1 : i64) : i64
    %weights = llvm.mlir.addressof @ingot_weights : !llvm.ptr
    %second = llvm.getelementptr %weights[64] : (!llvm.ptr) -> !llvm.ptr, i8
    %w = llvm.load %second {alignment = 64} : !llvm.ptr -> vector<4xf32>
    %pair = llvm.load %args : !llvm.ptr -> !llvm.array<2 x ptr>
    %x = llvm.extractvalue %pair[0] : !llvm.array<2 x ptr>
    %y = llvm.extractvalue %pair[1] : !llvm.array<2 x ptr>
    llvm.br ^row(%begin : i64)
  ^row(%i: i64):
    %from = llvm.getelementptr %x[%i] : (!llvm.ptr, i64) -> !llvm.ptr, vector<4xf32>
    %to = llvm.getelementptr %y[%i] : (!llvm.ptr, i64) -> !llvm.ptr, vector<4xf32>
    %value = llvm.load %from {alignment = 4} : !llvm.ptr -> vector<4xf32>
    %sum = llvm.fadd %value, %w : vector<4xf32>
    llvm.store %sum, %to {alignment = 4} : vector<4xf32>, !llvm.ptr
    %next = llvm.add %i, %one : i64
    %more = llvm.icmp "slt" %next, %end : i64
    llvm.cond_br %more, ^row(%next : i64), ^done
  ^done:
    llvm.return
  }

  llvm.func @ingot_run(%arena: !llvm.ptr, %bytes: i64, %dims: !llvm.ptr, %inputs: !llvm.ptr,
                       %outputs: !llvm.ptr, %executor: !llvm.ptr) -> i32 {
    %ok = llvm.mlir.constant(0 : i32) : i32
    %zero = llvm.mlir.constant(0 : i64) : i64
    %null = llvm.mlir.zero : !llvm.ptr
    %rows = llvm.load %dims : !llvm.ptr -> i64
    %x = llvm.load %inputs : !llvm.ptr -> !llvm.ptr
    %y = llvm.load %outputs : !llvm.ptr -> !llvm.ptr
    %second = llvm.getelementptr %arena[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
    llvm.store %x, %arena : !llvm.ptr, !llvm.ptr
    llvm.store %y, %second : !llvm.ptr, !llvm.ptr
    %alone = llvm.icmp "eq" %executor, %null : !llvm.ptr
    llvm.cond_br %alone, ^serial, ^parallel
  ^serial:
    llvm.call @kernel(%arena, %zero, %rows, %ok) : (!llvm.ptr, i64, i64, i32) -> ()
    llvm.return %ok : i32
  ^parallel:
    %members = llvm.load %executor : !llvm.ptr -> !llvm.struct<(ptr, i32, ptr)>
    %self = llvm.extractvalue %members[0] : !llvm.struct<(ptr, i32, ptr)>
    %for = llvm.extractvalue %members[2] : !llvm.struct<(ptr, i32, ptr)>
    %task = llvm.mlir.addressof @kernel : !llvm.ptr
    llvm.call %for(%self, %task, %arena, %rows) : !llvm.ptr, (!llvm.ptr, !llvm.ptr, !llvm.ptr, i64) -> ()
    llvm.return %ok : i32
  }

  llvm.func @ingot_arena_bytes(%dims: !llvm.ptr, %workers: i32) -> i64 {
    %fixed = llvm.mlir.constant(128 : i64) : i64
    %each = llvm.mlir.constant(64 : i64) : i64
    %count = llvm.sext %workers : i32 to i64
    %scratch = llvm.mul %count, %each : i64
    %bytes = llvm.add %fixed, %scratch : i64
    llvm.return %bytes : i64
  }

  llvm.func @ingot_output_shapes(%dims: !llvm.ptr, %sizes: !llvm.ptr) -> i32 {
    %ok = llvm.mlir.constant(0 : i32) : i32
    %columns = llvm.mlir.constant(4 : i64) : i64
    %rows = llvm.load %dims : !llvm.ptr -> i64
    %second = llvm.getelementptr %sizes[1] : (!llvm.ptr) -> !llvm.ptr, i64
    llvm.store %rows, %sizes : i64, !llvm.ptr
    llvm.store %columns, %second : i64, !llvm.ptr
    llvm.return %ok : i32
  }
}
