// sigmoid(x @ w), over any number of rows.
func.func @main(%x: tensor<1x?x3xf32>) -> tensor<1x?x2xf32> {
  %w = "tosa.const"() {values = dense<[[[1.0, 0.5], [-2.0, 1.0], [0.25, -1.0]]]> : tensor<1x3x2xf32>}
      : () -> tensor<1x3x2xf32>
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %sums = tosa.matmul %x, %w, %zero, %zero
      : (tensor<1x?x3xf32>, tensor<1x3x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x?x2xf32>
  %y = tosa.sigmoid %sums : (tensor<1x?x2xf32>) -> tensor<1x?x2xf32>
  return %y : tensor<1x?x2xf32>
}
