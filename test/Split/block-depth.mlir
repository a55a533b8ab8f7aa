// DEFINE: %{passes} = --ingot-fuse --ingot-block-depth --canonicalize
// RUN: sed 's/TARGET/x86-64-v4/' %s | ingot-opt %{passes} | FileCheck %s
// RUN: sed 's/TARGET/x86-64-v3/' %s | ingot-opt %{passes} | FileCheck %s --check-prefix=WHOLE
// RUN: sed 's/TARGET/riscv64/' %s | ingot-opt %{passes} | FileCheck %s --check-prefix=WHOLE

#left = affine_map<(m, n, k) -> (m, k)>
#right = affine_map<(m, n, k) -> (k, n)>
#result = affine_map<(m, n, k) -> (m, n)>
#product = {indexing_maps = [#left, #right, #result], iterator_types = ["parallel", "parallel", "reduction"]}
#same = affine_map<(m, n) -> (m, n)>

module attributes {ingot.target = "TARGET"} {
  // Only the first block starts from 1, and only the last, a shorter one, has the tail.
  // CHECK-LABEL: @deep(
  // CHECK-DAG: %[[ZERO:.*]] = arith.constant 0.0
  // CHECK-DAG: %[[ONE:.*]] = arith.constant 1.0
  // CHECK: %[[FIRST:.*]] = ingot.fused {
  // CHECK:   linalg.fill ins(%[[ONE]] :
  // CHECK:   ins({{.*}} : tensor<40x896xf32>, tensor<64x896xf32>)
  // CHECK: %[[SECOND:.*]] = ingot.fused {
  // CHECK:   linalg.fill ins(%[[ZERO]] :
  // CHECK:   ins({{.*}} : tensor<40x896xf32>, tensor<64x896xf32>)
  // CHECK:   ins(%{{.*}}, %[[FIRST]] :
  // CHECK-NOT: math.tanh
  // CHECK: ingot.fused {
  // CHECK:   ins({{.*}} : tensor<40x708xf32>, tensor<64x708xf32>)
  // CHECK:   ins(%{{.*}}, %[[SECOND]] :
  // CHECK:   math.tanh
  // A panel of AVX2's is a quarter as wide.
  // WHOLE-LABEL: @deep(
  // WHOLE: ins({{.*}} : tensor<40x2500xf32>, tensor<{{.*}}2500{{.*}}xf32>)
  func.func @deep(%x: tensor<40x2500xf32>) -> tensor<40x64xf32> {
    %w = ingot.weight <type = tensor<2500x64xf32>, data = dense_resource<absent> : tensor<2500x64xf32>>
    %one = arith.constant 1.0 : f32
    %empty = tensor.empty() : tensor<40x64xf32>
    %start = linalg.fill ins(%one : f32) outs(%empty : tensor<40x64xf32>) -> tensor<40x64xf32>
    %sums = linalg.generic #product ins(%x, %w : tensor<40x2500xf32>, tensor<2500x64xf32>) outs(%start : tensor<40x64xf32>) {
    ^bb0(%a: f32, %b: f32, %sum: f32):
      %term = arith.mulf %a, %b : f32
      %updated = arith.addf %sum, %term : f32
      linalg.yield %updated : f32
    } -> tensor<40x64xf32>
    %y = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
        ins(%sums : tensor<40x64xf32>) outs(%empty : tensor<40x64xf32>) {
    ^bb0(%sum: f32, %unused: f32):
      %bounded = math.tanh %sum : f32
      linalg.yield %bounded : f32
    } -> tensor<40x64xf32>
    return %y : tensor<40x64xf32>
  }

  // CHECK-LABEL: @few_rows(
  // CHECK: ingot.fused
  // CHECK-NOT: ingot.fused
  func.func @few_rows(%x: tensor<8x2500xf32>, %start: tensor<8x64xf32>) -> tensor<8x64xf32> {
    %w = ingot.weight <type = tensor<2500x64xf32>, data = dense_resource<absent> : tensor<2500x64xf32>>
    %zero = arith.constant 0.0 : f32
    %zeros = linalg.fill ins(%zero : f32) outs(%start : tensor<8x64xf32>) -> tensor<8x64xf32>
    %sums = linalg.generic #product ins(%x, %w : tensor<8x2500xf32>, tensor<2500x64xf32>) outs(%zeros : tensor<8x64xf32>) {
    ^bb0(%a: f32, %b: f32, %sum: f32):
      %term = arith.mulf %a, %b : f32
      %updated = arith.addf %sum, %term : f32
      linalg.yield %updated : f32
    } -> tensor<8x64xf32>
    return %sums : tensor<8x64xf32>
  }
}
