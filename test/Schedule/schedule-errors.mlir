// RUN: ingot-opt %s --ingot-schedule --verify-diagnostics

// expected-error @+1 {{unknown target "z80"}}
module attributes {ingot.target = "z80"} {
  func.func @main() {
    return
  }
}
