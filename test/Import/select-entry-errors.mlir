// RUN: ingot-opt %s --split-input-file --ingot-select-entry --verify-diagnostics

// expected-error @below {{expected a function called 'main', or one public function; found 'encode', 'decode'}}
module {
  func.func @encode() { return }
  func.func @decode() { return }
}

// -----

// expected-error @below {{found none}}
module {}

// -----

func.func private @external()
func.func @main() {
  // expected-error @below {{cannot inline 'external': the model does not define it}}
  call @external() : () -> ()
  return
}

// -----

func.func private @again() {
  // expected-error @below {{cannot inline 'main': it is recursive}}
  call @main() : () -> ()
  return
}
func.func @main() {
  call @again() : () -> ()
  return
}
