// RUN: ingot-opt %s --split-input-file --verify-diagnostics

func.func @view_past_the_end(%x: tensor<12xf32>) {
  // expected-error @+1 {{expected positions within the source's 12 elements, found 1 to 12}}
  %v = ingot.view %x offset [1] sizes [3, 4] strides [4, 1] : tensor<12xf32> to tensor<3x4xf32>
  return
}

// -----

func.func @view_before_the_start(%x: tensor<12xf32>) {
  // expected-error @+1 {{found -1 to 10}}
  %v = ingot.view %x offset [10] sizes [12] strides [-1] : tensor<12xf32> to tensor<12xf32>
  return
}

// -----

func.func @view_of_another_shape(%x: tensor<12xf32>) {
  // expected-error @+1 {{expected a result with the listed sizes}}
  %v = ingot.view %x offset [0] sizes [3, 4] strides [4, 1] : tensor<12xf32> to tensor<4x3xf32>
  return
}

// -----

func.func @axis(%x: tensor<4x8xf32>) {
  // expected-error @+1 {{expected an axis below the rank 2, found 2}}
  %p = ingot.softmax %x axis 2 : tensor<4x8xf32>
  return
}

// -----

func.func @key_depth(%q: tensor<8x32xf32>, %k: tensor<8x16xf32>) {
  // expected-error @+1 {{expected a key of type 'tensor<8x32xf32>', found 'tensor<8x16xf32>'}}
  %o = ingot.attention %q, %k, %q {
  ^bb0(%product: f32):
    ingot.yield %product : f32
  } : tensor<8x32xf32>, tensor<8x16xf32>, tensor<8x32xf32> -> tensor<8x32xf32>
  return
}

// -----

func.func @fused_yield(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected a region that yields 'tensor<5xf32>'}}
  %y = ingot.fused {
    ingot.yield %x : tensor<4xf32>
  } : tensor<5xf32>
  return
}

// -----

func.func private @kernel(tensor<?xi32>) -> tensor<4xf32>

func.func @dispatch_operands(%x: tensor<4xf32>) {
  // expected-error @+1 {{expected operands that suit}}
  %y = ingot.dispatch @kernel ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

// expected-error @+1 {{expected `interleave` to divide `unroll`, found 3 and 4}}
func.func private @interleave() attributes {plan = #ingot.vector<loop = 0, lanes = 8, unroll = 4, interleave = 3>}

// -----

func.func @summary_of_another_op(%x: tensor<2x64xf16>, %squares: tensor<2x4xf32>) {
  // expected-error @+1 {{expected a summary of types ('tensor<2x4xf32>', 'tensor<2x4xf32>'), found ('tensor<2x4xf32>')}}
  %p = ingot.softmax %x axis 1 given(%squares : tensor<2x4xf32>) : tensor<2x64xf16>
  return
}

// -----

func.func @no_chunks(%x: tensor<2x64xf32>) {
  // expected-error @+1 {{found ('tensor<2x0xf32>')}}
  %squares = ingot.summarize squares %x axis 1 : tensor<2x64xf32> -> tensor<2x0xf32>
  return
}

// -----

func.func @uncounted_chunks(%x: tensor<2x64xf32>) {
  // expected-error @+1 {{expected `chunks` exactly if their number is dynamic}}
  %squares = ingot.summarize squares %x axis 1 : tensor<2x64xf32> -> tensor<2x?xf32>
  return
}
