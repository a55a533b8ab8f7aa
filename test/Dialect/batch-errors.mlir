// RUN: ingot-opt %s --split-input-file --verify-diagnostics

func.func @tasks_of_no_region() {
  // expected-error @+1 {{expected tasks and cycles for each of 1 regions}}
  %y = ingot.batch tasks [1, 2] cycles [1] -> tensor<4xf32> {
  ^bb0(%task: index):
    ingot.yield
  }
  return
}

// -----

func.func @no_task_argument() {
  // expected-error @+1 {{expected a region that takes an index and yields nothing}}
  %y = ingot.batch tasks [1] cycles [1] -> tensor<4xf32> {
    ingot.yield
  }
  return
}

// -----

func.func @read_outside_a_batch(%i: index) {
  // expected-error @+1 {{expected an 'ingot.batch' around it}}
  %x = ingot.batch_read %i[%i] : f32
  return
}

// -----

func.func @no_such_input(%x: tensor<4xf32>) {
  %y = ingot.batch ins(%x : tensor<4xf32>) tasks [1] cycles [1] -> tensor<4xf32> {
  ^bb0(%task: index):
    %c1 = arith.constant 1 : index
    // expected-error @+1 {{expected the number of an input with 'f32' elements}}
    %element = ingot.batch_read %c1[%task] : f32
    ingot.yield
  }
  return
}

// -----

func.func @result_of_another_type() {
  %y = ingot.batch tasks [1] cycles [1] -> tensor<4xf32> {
  ^bb0(%task: index):
    %c4 = arith.constant 4 : index
    // expected-error @+1 {{expected the number of a result with 'index' elements}}
    ingot.batch_write %task[%task] count %c4 in [4] {
    ^bb0(%column: index):
      ingot.yield %column : index
    }
    ingot.yield
  }
  return
}

// -----

func.func @empty_row() {
  %y = ingot.batch tasks [1] cycles [1] -> tensor<4xindex> {
  ^bb0(%task: index):
    // expected-error @+1 {{expected a list of positive counts}}
    ingot.batch_write %task[%task] count %task in [0] {
    ^bb0(%column: index):
      ingot.yield %column : index
    }
    ingot.yield
  }
  return
}
