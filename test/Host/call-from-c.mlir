// Takes one module through both stages, by way of text, and calls it from C.
// RUN: ingot-opt %s --ingot-stage-plan | ingot-opt --ingot-stage-llvm \
// RUN:   | mlir-translate --allow-unregistered-dialect --mlir-to-llvmir \
// RUN:   | opt -O2 | llc --relocation-model=pic --filetype=obj -o %t.o
// RUN: %cc -I %S/../../include %S/Inputs/call-from-c.c %t.o -o %t
// RUN: %t

// rows[i] = table[ids[i]], and sums = rows + `steps` * [10, 20, 30].
#table = #ingot.port<name = "table", type = tensor<?x3xf32>, dimensions = [0]>
#ids = #ingot.port<name = "ids", type = tensor<?xi32>, dimensions = [1]>
#steps = #ingot.port<name = "steps", type = tensor<i32>>
#sums = #ingot.port<name = "sums", type = tensor<?x3xf32>>
#m = #ingot.dimension<name = "m", high = 8>
#n = #ingot.dimension<name = "n">
module attributes {ingot.interface = #ingot.interface<
    inputs = [#table, #ids, #steps], outputs = [#sums], dimensions = [#m, #n]>} {
  func.func private @gather(%table: memref<?xf32>, %ids: memref<?xi32>, %m: index, %n: index,
                            %rows: memref<?xf32>) {
    %c0 = arith.constant 0 : index
    %from = memref.reinterpret_cast %table to offset: [0], sizes: [%m, 3], strides: [3, 1]
        : memref<?xf32> to memref<?x3xf32>
    %to = memref.reinterpret_cast %rows to offset: [0], sizes: [%n, 3], strides: [3, 1]
        : memref<?xf32> to memref<?x3xf32>
    %scratch = memref.alloc(%m) : memref<?xf32>
    scf.forall (%i, %j) in (%n, 3) {
      %id = memref.load %ids[%i] : memref<?xi32>
      %index = arith.index_cast %id : i32 to index
      %row = ingot.checked_index %index, %m : index
      %element = memref.load %from[%row, %j] : memref<?x3xf32>
      memref.store %element, %scratch[%row] : memref<?xf32>
      memref.store %element, %to[%i, %j] : memref<?x3xf32>
    } {ingot.cycles = 1000000 : i64}
    return
  }

  func.func private @add(%x: memref<?xf32>, %bias: memref<?xf32>, %n: index, %scale: f32,
                         %y: memref<?xf32>) {
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %scales = vector.broadcast %scale : f32 to vector<3xf32>
    %biases = vector.load %bias[%c0] : memref<?xf32>, vector<3xf32>
    scf.forall (%i) in (%n) {
      %start = arith.muli %i, %c3 : index
      %row = vector.load %x[%start] : memref<?xf32>, vector<3xf32>
      %product = arith.mulf %biases, %scales : vector<3xf32>
      %sum = arith.addf %row, %product : vector<3xf32>
      vector.store %sum, %y[%start] : memref<?xf32>, vector<3xf32>
    } {ingot.cycles = 1 : i64}
    return
  }

  func.func @main(%table: tensor<?x3xf32>, %ids: tensor<?xi32>, %steps: tensor<i32>) -> tensor<?x3xf32> {
    %c0 = arith.constant 0 : index
    %c7 = arith.constant 7 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %scale = arith.constant -10.0 : f32
    %bias = ingot.weight <type = tensor<3xf32>, data = dense<[-1.0, -2.0, -3.0]> : tensor<3xf32>>
    %m = tensor.dim %table, %c0 : tensor<?x3xf32>
    %n = tensor.dim %ids, %c0 : tensor<?xi32>
    %allowed = arith.cmpi ne, %m, %c7 : index
    cf.assert %allowed, "seven rows"
    %empty = tensor.empty(%n) : tensor<?x3xf32>
    %rows = ingot.dispatch @gather ins(%table, %ids, %m, %n : tensor<?x3xf32>, tensor<?xi32>, index, index)
        outs(%empty : tensor<?x3xf32>) -> tensor<?x3xf32>
    %limit = tensor.extract %steps[] : tensor<i32>
    %sums:2 = scf.while (%step = %zero, %x = %rows) : (i32, tensor<?x3xf32>) -> (i32, tensor<?x3xf32>) {
      %more = arith.cmpi slt, %step, %limit : i32
      scf.condition(%more) %step, %x : i32, tensor<?x3xf32>
    } do {
    ^bb0(%step: i32, %x: tensor<?x3xf32>):
      %y = ingot.dispatch @add ins(%x, %bias, %n, %scale : tensor<?x3xf32>, tensor<3xf32>, index, f32)
          outs(%empty : tensor<?x3xf32>) -> tensor<?x3xf32>
      %next = arith.addi %step, %one : i32
      scf.yield %next, %y : i32, tensor<?x3xf32>
    }
    return %sums#1 : tensor<?x3xf32>
  }
}
