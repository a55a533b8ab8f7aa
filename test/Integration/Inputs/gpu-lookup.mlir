// rows[n][c] = table[tokens[n]][c], totals[n] = the sum of rows[n], and the
// tokens once more: two launches, weights, a status word and a copy.
func.func @main(%tokens: tensor<?xi32>) -> (tensor<?x4xf32>, tensor<?xf32>, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %table = arith.constant dense<[[1.0, 2.0, 3.0, 4.0], [10.0, 20.0, 30.0, 40.0],
                                 [100.0, 200.0, 300.0, 400.0]]> : tensor<3x4xf32>
  %n = tensor.dim %tokens, %c0 : tensor<?xi32>
  %empty = tensor.empty(%n) : tensor<?x4xf32>
  %rows = linalg.generic {
      indexing_maps = [affine_map<(n, c) -> (n)>, affine_map<(n, c) -> (n, c)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%tokens : tensor<?xi32>) outs(%empty : tensor<?x4xf32>) {
  ^bb0(%token: i32, %old: f32):
    %row = arith.index_cast %token : i32 to index
    %column = linalg.index 1 : index
    %value = tensor.extract %table[%row, %column] : tensor<3x4xf32>
    linalg.yield %value : f32
  } -> tensor<?x4xf32>
  %short = tensor.empty(%n) : tensor<?xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%short : tensor<?xf32>) -> tensor<?xf32>
  %totals = linalg.reduce {arith.addf} ins(%rows : tensor<?x4xf32>)
      outs(%zeros : tensor<?xf32>) dimensions = [1]
  return %rows, %totals, %tokens : tensor<?x4xf32>, tensor<?xf32>, tensor<?xi32>
}
