// The model that docs/softmax.md follows. The checks are the landmarks that the
// page shows, so a change that breaks one must update the page too.

// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{compile} = ingot compile %s --target x86-64-v3
// RUN: %{compile} --stop-after import -o - | FileCheck %s --check-prefix=IMPORT
// RUN: %{compile} --stop-after raise -o - | FileCheck %s --check-prefix=RAISE --implicit-check-not=linalg.generic
// RUN: %{compile} --stop-after fuse -o - | FileCheck %s --check-prefix=FUSE --implicit-check-not=ingot.fused
// RUN: %{compile} --stop-after schedule -o - | FileCheck %s --check-prefix=SCHEDULE
// RUN: %{compile} --stop-after outline -o - | FileCheck %s --check-prefix=OUTLINE
// RUN: %{compile} --stop-after tile -o - | FileCheck %s --check-prefix=TILE --implicit-check-not=math.exp --implicit-check-not=arith.divf
// RUN: %{compile} --stop-after plan -o - | FileCheck %s --check-prefix=PLAN
// RUN: %{compile} --stop-after vectorize -o - | FileCheck %s --check-prefix=VECTORIZE --implicit-check-not=linalg.
// RUN: %{compile} --stop-after llvm -o - | FileCheck %s --check-prefix=LLVM --implicit-check-not=llvm.intr.exp
// RUN: %{compile} --emit asm -o - | FileCheck %s --check-prefix=ASM --implicit-check-not=vdivps

// RUN: %{compile} -o softmax.o --report report.json
// RUN: FileCheck %s --check-prefix=REPORT < report.json
// RUN: %cc -std=c99 -I. %S/Inputs/check-softmax.c softmax.o -lm -o check && ./check

func.func @main(%scores: tensor<4x384x384xf32>, %mask: tensor<1x1x384xf32>) -> tensor<4x384x384xf32> {
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %x = tosa.add %scores, %mask : (tensor<4x384x384xf32>, tensor<1x1x384xf32>) -> tensor<4x384x384xf32>
  %max = tosa.reduce_max %x {axis = 2 : i32} : (tensor<4x384x384xf32>) -> tensor<4x384x1xf32>
  %d = tosa.sub %x, %max : (tensor<4x384x384xf32>, tensor<4x384x1xf32>) -> tensor<4x384x384xf32>
  %e = tosa.exp %d : (tensor<4x384x384xf32>) -> tensor<4x384x384xf32>
  %sum = tosa.reduce_sum %e {axis = 2 : i32} : (tensor<4x384x384xf32>) -> tensor<4x384x1xf32>
  %r = tosa.reciprocal %sum : (tensor<4x384x1xf32>) -> tensor<4x384x1xf32>
  %p = tosa.mul %e, %r, %shift : (tensor<4x384x384xf32>, tensor<4x384x1xf32>, tensor<1xi8>) -> tensor<4x384x384xf32>
  return %p : tensor<4x384x384xf32>
}

// IMPORT: arith.addf
// IMPORT: iterator_types = ["parallel", "parallel", "reduction"]
// IMPORT: arith.maximumf
// IMPORT: ingot.view %{{.*}} offset [0] sizes [4, 384, 1] strides [384, 1, 1]
// IMPORT-COUNT-5: linalg.generic
// IMPORT-NOT: linalg.generic

// RAISE: %[[X:.*]] = linalg.generic
// RAISE: arith.addf
// RAISE: ingot.softmax %[[X]] axis 2 : tensor<4x384x384xf32>

// FUSE: %[[P:.*]] = ingot.fused {
// FUSE:   ingot.view %arg0 offset [0] sizes [1536, 384] strides [384, 1]
// FUSE:   ingot.view %arg1 offset [0] sizes [384] strides [1]
// FUSE:   arith.addf
// FUSE:   ingot.softmax %{{.*}} axis 1 : tensor<1536x384xf32>
// FUSE:   ingot.yield
// FUSE: ingot.view %[[P]] offset [0] sizes [4, 384, 384]

// SCHEDULE: ingot.fused schedule <kind = row, vector_loop = 1, lanes = 8, {{.*}}row_loop = 0

// OUTLINE: ingot.dispatch @row_0 ins(%arg0, %arg1 :
// OUTLINE: func.func private @row_0(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>)
// OUTLINE-SAME: ingot.kernel = #ingot.schedule<kind = row

// TILE: scf.forall
// TILE:   iterator_types = ["reduction"]{{.*}} #ingot.vector<loop = {{[0-9]}}, lanes = 8
// TILE:     arith.addf
// TILE:     arith.cmpf ogt
// TILE:     arith.select
// TILE:   scf.if
// TILE:     math.exp %{{.*}} {ingot.nonpositive}
// TILE:   else
// TILE:     iterator_types = ["reduction"]{{.*}} #ingot.vector<loop = {{[0-9]}}, lanes = 8
// TILE:       math.exp %{{.*}} {ingot.nonpositive}
// TILE:       arith.mulf
// TILE:   arith.divf
// TILE:   arith.mulf
// TILE: ingot.cycles

// PLAN: func.func @main(
// PLAN-SAME: %[[OUTPUT:arg[0-9]]]: memref<589824xf32> {ingot.role = "output"}
// PLAN:   ingot.dispatch @row_0 tasks({{.*}} outs(%[[OUTPUT]] :
// PLAN: func.func private @row_0(
// PLAN-SAME: %[[BEGIN:arg[0-9]]]: index, %[[END:arg[0-9]]]: index, %{{arg[0-9]}}: index)
// PLAN:   scf.for %{{.*}} = %[[BEGIN]] to %[[END]]

// VECTORIZE: scf.for {{.*}} iter_args({{.*}}vector<8xf32>
// VECTORIZE: vector.shuffle
// VECTORIZE: scf.for {{.*}} iter_args({{.*}}vector<8xf32>
// VECTORIZE:   math.exp %{{.*}} {ingot.nonpositive} : vector<8xf32>
// VECTORIZE: arith.divf {{.*}} : f32
// VECTORIZE: arith.mulf {{.*}} : vector<8xf32>

// LLVM-DAG: llvm.func @ingot_run(
// LLVM-DAG: llvm.func internal @row_0(%arg0: !llvm.ptr, %arg1: i64, %arg2: i64, %arg3: i32)
// LLVM-DAG: llvm.mlir.global internal constant @main.table0
// LLVM-DAG: llvm.func internal @main.walk(

// ASM: {{^}}row_0:
// ASM-DAG: vmaxps {{.*}}%ymm
// ASM-DAG: vfmadd{{.*}}%ymm
// ASM-DAG: vpslld $23
// ASM-DAG: vdivss
// ASM: .size row_0

// REPORT-DAG: "arena_bytes": 64,
// REPORT-DAG: "dispatches": 1,
// REPORT-DAG: "fallback_kernels": 0,
