// RUN: ingot-opt %s --split-input-file --verify-diagnostics --ingot-verify-arithmetic

func.func @quad(%x: f128) -> f128 {
  // expected-error @+1 {{'math.exp' is not supported on 'f128'}}
  %0 = math.exp %x : f128
  return %0 : f128
}

// -----

func.func @result_type(%x: f32) -> f8E5M2 {
  // expected-error @+1 {{'arith.truncf' is not supported on 'f8E5M2'}}
  %0 = arith.truncf %x : f32 to f8E5M2
  return %0 : f8E5M2
}

// -----

func.func @long_division(%x: i128) -> i128 {
  // expected-error @+1 {{'arith.divsi' is not supported on 'i128'}}
  %0 = arith.divsi %x, %x : i128
  return %0 : i128
}

// -----

func.func @directed_rounding(%x: f32) -> f16 {
  // expected-error @+1 {{'arith.truncf' cannot round 'upward'}}
  %0 = arith.truncf %x upward : f32 to f16
  return %0 : f16
}

// -----

func.func @not_expanded(%x: f32) -> f32 {
  // expected-error @+1 {{'math.sin' on 'f32' has no expansion}}
  %0 = math.sin %x : f32
  return %0 : f32
}
