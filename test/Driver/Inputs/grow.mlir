// Appends `x + i` to `x` for each i below `steps`, then keeps the first `keep`
// elements, doubled, and looks up one of them.
func.func @main(%x: tensor<3xf32>, %steps: tensor<i64>, %keep: tensor<i64>, %at: tensor<1xi64>)
    -> (tensor<?xf32>, tensor<1xf32>, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %steps_word = tensor.extract %steps[] : tensor<i64>
  %trips = arith.index_cast %steps_word : i64 to index
  %all = tensor.cast %x : tensor<3xf32> to tensor<?xf32>
  %grown = scf.for %i = %c0 to %trips step %c1 iter_args(%so_far = %all) -> tensor<?xf32> {
    %whole = arith.index_cast %i : index to i32
    %real = arith.sitofp %whole : i32 to f32
    %offsets = tensor.splat %real : tensor<3xf32>
    %more = arith.addf %x, %offsets : tensor<3xf32>
    %longer = tensor.concat dim(0) %so_far, %more : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
    scf.yield %longer : tensor<?xf32>
  }

  %keep_word = tensor.extract %keep[] : tensor<i64>
  %count = arith.index_cast %keep_word : i64 to index
  %head = tensor.extract_slice %grown[0] [%count] [1] : tensor<?xf32> to tensor<?xf32>
  %doubled = arith.addf %head, %head : tensor<?xf32>
  %empty = tensor.empty() : tensor<1xf32>
  %found = linalg.map ins(%at : tensor<1xi64>) outs(%empty : tensor<1xf32>) (%word: i64, %unused: f32) {
    %index = arith.index_cast %word : i64 to index
    %element = tensor.extract %doubled[%index] : tensor<?xf32>
    linalg.yield %element : f32
  }
  return %doubled, %found, %grown : tensor<?xf32>, tensor<1xf32>, tensor<?xf32>
}
