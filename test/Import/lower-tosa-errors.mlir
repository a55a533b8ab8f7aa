// RUN: ingot-opt %s --split-input-file --ingot-lower-tosa --verify-diagnostics

func.func @sizes_that_were_hidden(%known: tensor<3xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %a = tensor.cast %known : tensor<3xf32> to tensor<?xf32>
  // expected-error @below {{tosa.add: the operands' sizes along axis 0 must be equal or 1, found 3 and 4}}
  %0 = tosa.add %a, %b : (tensor<?xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @wrong_result(%known: tensor<3xf32>) -> tensor<4xf32> {
  %x = tensor.cast %known : tensor<3xf32> to tensor<?xf32>
  // expected-error @below {{tosa.exp: its operands give a result of type 'tensor<3xf32>', but the model says 'tensor<4xf32>'}}
  %0 = tosa.exp %x : (tensor<?xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @slice_past_the_end(%known: tensor<4xf32>) -> tensor<3xf32> {
  %x = tensor.cast %known : tensor<4xf32> to tensor<?xf32>
  %start = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<3> : tensor<1xindex>} : () -> !tosa.shape<1>
  // expected-error @below {{tosa.slice: the input's size along axis 0 must be at least 5, found 4}}
  %0 = tosa.slice %x, %start, %size : (tensor<?xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @unranked(%x: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{tosa.exp: cannot infer the rank of operand 0}}
  %0 = tosa.exp %x : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @integer_power(%x: tensor<4xi32>) -> tensor<4xi32> {
  // expected-error @below {{tosa.pow: not supported for '(tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>'}}
  %0 = tosa.pow %x, %x : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}
