// Functions whose sizes depend on data, for test_data_sizes.py.

// The positions of the elements above zero.
func.func private @nonzero(%x: tensor<?xf32>) -> tensor<?xi64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %none = arith.constant dense<0> : tensor<i64>
  %sum = linalg.reduce ins(%x : tensor<?xf32>) outs(%none : tensor<i64>) dimensions = [0]
      (%element: f32, %so_far: i64) {
    %is_set = arith.cmpf ogt, %element, %zero : f32
    %one = arith.extui %is_set : i1 to i64
    %next = arith.addi %so_far, %one : i64
    linalg.yield %next : i64
  }
  %word = tensor.extract %sum[] : tensor<i64>
  %count = arith.index_cast %word : i64 to index
  %empty = tensor.empty(%count) : tensor<?xi64>
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %y:2 = scf.for %i = %c0 to %n step %c1 iter_args(%list = %empty, %k = %c0) -> (tensor<?xi64>, index) {
    %element = tensor.extract %x[%i] : tensor<?xf32>
    %is_set = arith.cmpf ogt, %element, %zero : f32
    %next:2 = scf.if %is_set -> (tensor<?xi64>, index) {
      %position = arith.index_cast %i : index to i64
      %longer = tensor.insert %position into %list[%k] : tensor<?xi64>
      %more = arith.addi %k, %c1 : index
      scf.yield %longer, %more : tensor<?xi64>, index
    } else {
      scf.yield %list, %k : tensor<?xi64>, index
    }
    scf.yield %next#0, %next#1 : tensor<?xi64>, index
  }
  return %y#0 : tensor<?xi64>
}

// 0, step, 2 * step and so on, below the limit.
func.func private @range(%limit: tensor<i32>, %step: tensor<i32>) -> tensor<?xi32> {
  %end = tensor.extract %limit[] : tensor<i32>
  %by = tensor.extract %step[] : tensor<i32>
  %count = arith.ceildivsi %end, %by : i32
  %n = arith.index_cast %count : i32 to index
  %y = tensor.generate %n {
  ^bb0(%i: index):
    %number = arith.index_cast %i : index to i32
    %element = arith.muli %number, %by : i32
    tensor.yield %element : i32
  } : tensor<?xi32>
  return %y : tensor<?xi32>
}

func.func private @reshape(%x: tensor<4x6xf32>, %shape: tensor<2xi64>) -> tensor<?x?xf32> {
  %y = tensor.reshape %x(%shape) : (tensor<4x6xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  %twice = arith.addf %y, %y : tensor<?x?xf32>
  return %twice : tensor<?x?xf32>
}

// Puts tanh(x) below x, so many times.
func.func private @double_rows(%x: tensor<?x5xf32>, %times: tensor<i32>) -> tensor<?x5xf32> {
  %zero = "tosa.const"() {values = dense<0> : tensor<i32>} : () -> tensor<i32>
  %one = "tosa.const"() {values = dense<1> : tensor<i32>} : () -> tensor<i32>
  %y:2 = "tosa.while_loop"(%zero, %x) ({
  ^bb0(%i: tensor<i32>, %rows: tensor<?x5xf32>):
    %more = tosa.greater %times, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  }, {
  ^bb0(%i: tensor<i32>, %rows: tensor<?x5xf32>):
    %next = tosa.add %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %bent = tosa.tanh %rows : (tensor<?x5xf32>) -> tensor<?x5xf32>
    %both = tosa.concat %rows, %bent {axis = 0 : i32} : (tensor<?x5xf32>, tensor<?x5xf32>) -> tensor<?x5xf32>
    tosa.yield %next, %both : tensor<i32>, tensor<?x5xf32>
  }) : (tensor<i32>, tensor<?x5xf32>) -> (tensor<i32>, tensor<?x5xf32>)
  return %y#1 : tensor<?x5xf32>
}

func.func private @either(%flag: tensor<i1>, %a: tensor<?x5xf32>, %b: tensor<?x5xf32>) -> tensor<?x5xf32> {
  %y = tosa.cond_if %flag : tensor<i1> -> tensor<?x5xf32> {
    %exp = tosa.exp %a : (tensor<?x5xf32>) -> tensor<?x5xf32>
    tosa.yield %exp : tensor<?x5xf32>
  } else {
    tosa.yield %b : tensor<?x5xf32>
  }
  return %y : tensor<?x5xf32>
}

// Each step is a, b, c = b, c, 2 * c. Only c keeps its size, and b takes over
// its buffer's elements as they are overwritten.
func.func private @rotate(%x: tensor<?x5xf32>, %y: tensor<?x5xf32>, %times: tensor<i32>) -> tensor<?x5xf32> {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %n = tensor.extract %times[] : tensor<i32>
  %r:3 = scf.for %i = %zero to %n step %one iter_args(%a = %x, %b = %x, %c = %y)
      -> (tensor<?x5xf32>, tensor<?x5xf32>, tensor<?x5xf32>) : i32 {
    %twice = arith.addf %c, %c : tensor<?x5xf32>
    scf.yield %b, %c, %twice : tensor<?x5xf32>, tensor<?x5xf32>, tensor<?x5xf32>
  }
  return %r#0 : tensor<?x5xf32>
}

// Element i is the sum of the exponentials of the first i + 1.
func.func private @triangle(%x: tensor<9xf32>) -> tensor<9xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %none = arith.constant dense<0.0> : tensor<f32>
  %y = scf.for %i = %c0 to %c9 step %c1 iter_args(%sums = %x) -> tensor<9xf32> {
    %n = arith.addi %i, %c1 : index
    %head = tensor.extract_slice %x[0] [%n] [1] : tensor<9xf32> to tensor<?xf32>
    %exp = math.exp %head : tensor<?xf32>
    %sum = linalg.reduce { arith.addf } ins(%exp : tensor<?xf32>) outs(%none : tensor<f32>) dimensions = [0]
    %next = tensor.insert_slice %sum into %sums[%i] [1] [1] : tensor<f32> into tensor<9xf32>
    scf.yield %next : tensor<9xf32>
  }
  return %y : tensor<9xf32>
}
