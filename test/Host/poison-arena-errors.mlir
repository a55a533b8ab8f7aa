// RUN: ingot-opt %s --ingot-poison-arena --verify-diagnostics

// expected-error @below {{expected a host function with an arena}}
func.func @main() {
  return
}
