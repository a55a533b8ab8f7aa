// RUN: ingot-opt %s --split-input-file --ingot-tabulate-indices | FileCheck %s

#all = affine_map<(i, j) -> (i, j)>

// Each table spans only its own loop, and their sum stays arithmetic.
// CHECK-DAG: #[[ROWS:.*]] = affine_map<(d0, d1) -> (d0)>
// CHECK-DAG: #[[COLUMNS:.*]] = affine_map<(d0, d1) -> (d1)>
// CHECK-LABEL: @repeat(
// CHECK: ingot.weight {{.*}} dense<[0, 0, 2, 2]> : tensor<4xi32>
// CHECK: ingot.weight {{.*}} dense<[0, 0, 0, 1, 1, 1]> : tensor<6xi32>
// CHECK: linalg.generic {indexing_maps = [#[[ROWS]], #[[COLUMNS]],
// CHECK-NEXT: ^bb0(%[[ROW:.*]]: i32, %[[COLUMN:.*]]: i32, %{{.*}}: f32)
// CHECK-NEXT: %[[START:.*]] = arith.index_cast %[[ROW]]
// CHECK-NEXT: %[[STEP:.*]] = arith.index_cast %[[COLUMN]]
// CHECK-NEXT: %[[AT:.*]] = arith.addi %[[START]], %[[STEP]]
// CHECK-NEXT: tensor.extract %arg0[%[[AT]]]
func.func @repeat(%x: tensor<4xf32>, %out: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %y = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel", "parallel"]}
      outs(%out : tensor<4x6xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %row = arith.divui %i, %c2 : index
    %start = arith.muli %row, %c2 : index
    %column = arith.divui %j, %c3 : index
    %checked = ingot.checked_index %column, %c2 : index
    %at = arith.addi %start, %checked : index
    %element = tensor.extract %x[%at] : tensor<4xf32>
    linalg.yield %element : f32
  } -> tensor<4x6xf32>
  return %y : tensor<4x6xf32>
}

// -----

#all = affine_map<(i, j) -> (i, j)>

// A comparison is cheaper than a load, and a dynamic loop has no table.
// CHECK-LABEL: @stays(
// CHECK-NOT: ingot.weight
// CHECK: arith.cmpi
// CHECK-NOT: ingot.weight
// CHECK: arith.remui
func.func @stays(%mask: tensor<8x8xi1>, %out: tensor<?x8xindex>)
    -> (tensor<8x8xi1>, tensor<?x8xindex>) {
  %c3 = arith.constant 3 : index
  %causal = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel", "parallel"]}
      outs(%mask : tensor<8x8xi1>) {
  ^bb0(%old: i1):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %sees = arith.cmpi ule, %j, %i : index
    linalg.yield %sees : i1
  } -> tensor<8x8xi1>
  %y = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel", "parallel"]}
      outs(%out : tensor<?x8xindex>) {
  ^bb0(%old: index):
    %i = linalg.index 0 : index
    %rest = arith.remui %i, %c3 : index
    linalg.yield %rest : index
  } -> tensor<?x8xindex>
  return %causal, %y : tensor<8x8xi1>, tensor<?x8xindex>
}

// -----

#all = affine_map<(i, j) -> (i, j)>

// Past the budget for both loops at once, each loop's part is a table.
// CHECK-LABEL: @too_large(
// CHECK-COUNT-2: ingot.weight <type = tensor<4000xi32>
// CHECK-NOT: arith.divui
// CHECK: arith.remui
func.func @too_large(%out: tensor<4000x4000xindex>) -> tensor<4000x4000xindex> {
  %c3 = arith.constant 3 : index
  %y = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel", "parallel"]}
      outs(%out : tensor<4000x4000xindex>) {
  ^bb0(%old: index):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %a = arith.divui %i, %c3 : index
    %b = arith.divui %j, %c3 : index
    %sum = arith.addi %a, %b : index
    %rest = arith.remui %sum, %c3 : index
    linalg.yield %rest : index
  } -> tensor<4000x4000xindex>
  return %y : tensor<4000x4000xindex>
}

// -----

#all = affine_map<(n, i, j) -> (n, i, j)>

// The 300 rows are three distinct ones.
// CHECK-LABEL: @shared_rows(
// CHECK: ingot.weight <type = tensor<300xi32>
// CHECK: %[[ROWS:.*]] = ingot.weight <type = tensor<150xf32>
// CHECK: tensor.extract %[[ROWS]]
// CHECK-NOT: math.sqrt
func.func @shared_rows(%x: tensor<4x300x50xf32>) -> tensor<4x300x50xf32> {
  %c3 = arith.constant 3 : index
  %y = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel", "parallel", "parallel"]}
      outs(%x : tensor<4x300x50xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 1 : index
    %j = linalg.index 2 : index
    %phase = arith.remui %i, %c3 : index
    %sum = arith.addi %phase, %j : index
    %integer = arith.index_cast %sum : index to i32
    %real = arith.sitofp %integer : i32 to f32
    %root = math.sqrt %real : f32
    %scaled = arith.mulf %old, %root : f32
    linalg.yield %scaled : f32
  } -> tensor<4x300x50xf32>
  return %y : tensor<4x300x50xf32>
}
