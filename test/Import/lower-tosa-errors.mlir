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

func.func @integer_exponential(%x: tensor<4xi32>) -> tensor<4xi32> {
  // expected-error @below {{tosa.exp: not supported for '(tensor<4xi32>) -> tensor<4xi32>'}}
  %0 = tosa.exp %x : (tensor<4xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// -----

func.func @short_table(%x: tensor<4xi8>, %table: tensor<255xi8>) -> tensor<4xi8> {
  // expected-error @below {{tosa.table: the table's size and the one for its type must be equal, found 255 and 256}}
  %0 = tosa.table %x, %table : (tensor<4xi8>, tensor<255xi8>) -> tensor<4xi8>
  return %0 : tensor<4xi8>
}

// -----

func.func @shape_divided_by_zero() {
  %zero = tosa.const_shape {values = dense<0> : tensor<1xindex>} : () -> !tosa.shape<1>
  // expected-error @below {{tosa.div_floor_shape: a divisor must be at least 1, found 0}}
  %0 = tosa.div_floor_shape %zero, %zero : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  return
}
