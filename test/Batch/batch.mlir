// RUN: ingot-opt %s --split-input-file --ingot-normalize --ingot-batch | FileCheck %s

// Sums of one and of two terms, with factors on either side and a subtraction,
// are one loop. The table has the lengths, the places and the numbers of terms.
// CHECK-LABEL: func.func @weighted_sums
// CHECK-SAME: (%[[X:.*]]: tensor<16xf32>)
// CHECK-NEXT: %[[TABLE:.*]] = ingot.weight <type = tensor<{{.*}}xi16>
// CHECK-NEXT: %[[FACTORS:.*]] = ingot.weight {{.*}} dense<[2.0{{.*}}, 3.0{{.*}}, 2.0{{.*}}, -1.0{{.*}}, 3.0{{.*}}, 1.0{{.*}}]>
// CHECK-NEXT: %[[Y:.*]] = ingot.batch ins(%[[TABLE]], %[[X]], %[[FACTORS]] : {{.*}}) tasks [1]
// CHECK:   ingot.batch_write {{.*}} in [2, 3]
// CHECK:     scf.for {{.*}} iter_args
// CHECK:       arith.mulf
// CHECK:       arith.addf
// CHECK-NOT: ingot.batch_write
// CHECK-NOT: linalg.generic
// CHECK: return %[[Y]]
func.func @weighted_sums(%x: tensor<16xf32>) -> tensor<10xf32> {
  %two = arith.constant dense<2.0> : tensor<2xf32>
  %three = arith.constant dense<3.0> : tensor<3xf32>
  %a = tensor.extract_slice %x[0] [2] [1] : tensor<16xf32> to tensor<2xf32>
  %b = tensor.extract_slice %x[9] [2] [1] : tensor<16xf32> to tensor<2xf32>
  %c = tensor.extract_slice %x[4] [3] [1] : tensor<16xf32> to tensor<3xf32>
  %d = tensor.extract_slice %x[13] [3] [1] : tensor<16xf32> to tensor<3xf32>
  %0 = arith.mulf %a, %two : tensor<2xf32>
  %1 = arith.mulf %three, %c : tensor<3xf32>
  %2 = arith.subf %0, %b : tensor<2xf32>
  %3 = arith.addf %1, %d : tensor<3xf32>
  %y = tensor.concat dim(0) %0, %1, %2, %3
      : (tensor<2xf32>, tensor<3xf32>, tensor<2xf32>, tensor<3xf32>) -> tensor<10xf32>
  return %y : tensor<10xf32>
}

// -----

// Later insertions hide all of the first, and all but one element of the
// second. What is kept of the destination is a copy, with code of its own.
// CHECK-LABEL: func.func @overlaps
// CHECK-NOT: math.exp
// CHECK: ingot.batch_write {{.*}} in [2, 7]
// CHECK-NOT: math.exp
// CHECK: ingot.batch_write {{.*}} in [1, 3]
// CHECK:   arith.mulf
// CHECK-NOT: math.exp
func.func @overlaps(%x: tensor<3xf32>, %y: tensor<16xf32>) -> tensor<16xf32> {
  %hidden = math.exp %x : tensor<3xf32>
  %block = arith.mulf %x, %x : tensor<3xf32>
  %0 = tensor.insert_slice %hidden into %y[3] [3] [1] : tensor<3xf32> into tensor<16xf32>
  %1 = tensor.insert_slice %block into %0[2] [3] [1] : tensor<3xf32> into tensor<16xf32>
  %2 = tensor.insert_slice %block into %1[3] [3] [1] : tensor<3xf32> into tensor<16xf32>
  %3 = tensor.insert_slice %block into %2[13] [3] [1] : tensor<3xf32> into tensor<16xf32>
  return %3 : tensor<16xf32>
}

// -----

// Tasks go by work: one long piece is cut up, and three short ones are not.
// CHECK-LABEL: func.func @balance
// CHECK: ingot.batch {{.*}} tasks [{{[2-9][0-9]}}] cycles [{{(9|1[0-9])[0-9][0-9]}}]
func.func @balance(%long: tensor<40000xf32>, %short: tensor<4xf32>) -> tensor<40012xf32> {
  %0 = arith.addf %long, %long : tensor<40000xf32>
  %1 = arith.addf %short, %short : tensor<4xf32>
  %y = tensor.concat dim(0) %1, %0, %1, %1
      : (tensor<4xf32>, tensor<40000xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<40012xf32>
  return %y : tensor<40012xf32>
}

// -----

// Each activation runs in the registers of a large product.
// CHECK-LABEL: func.func @tails_of_large_ops
// CHECK-NOT: ingot.batch
func.func @tails_of_large_ops(%a: tensor<64x64xf32>, %zero: tensor<64x64xf32>) -> tensor<256x64xf32> {
  %p = linalg.matmul ins(%a, %a : tensor<64x64xf32>, tensor<64x64xf32>)
      outs(%zero : tensor<64x64xf32>) -> tensor<64x64xf32>
  %0 = math.absf %p : tensor<64x64xf32>
  %1 = math.exp %p : tensor<64x64xf32>
  %2 = math.tanh %p : tensor<64x64xf32>
  %3 = math.erf %p : tensor<64x64xf32>
  %y = tensor.concat dim(0) %0, %1, %2, %3
      : (tensor<64x64xf32>, tensor<64x64xf32>, tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<256x64xf32>
  return %y : tensor<256x64xf32>
}

// -----

// CHECK-LABEL: func.func @dynamic_sizes
// CHECK-NOT: ingot.batch
func.func @dynamic_sizes(%x: tensor<?x2xf32>) -> tensor<?x8xf32> {
  %0 = math.absf %x : tensor<?x2xf32>
  %y = tensor.concat dim(1) %0, %0, %0, %0
      : (tensor<?x2xf32>, tensor<?x2xf32>, tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x8xf32>
  return %y : tensor<?x8xf32>
}
