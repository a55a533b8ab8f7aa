// RUN: ingot-opt %s --ingot-split-reductions=chunk=0 --verify-diagnostics

// expected-error @+1 {{expected a positive chunk, max-chunks and enough-rows}}
func.func @main() {
  return
}
