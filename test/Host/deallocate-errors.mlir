// RUN: ingot-opt %s --ingot-deallocate --verify-diagnostics

// expected-error @below {{expected only structured control flow}}
func.func @main() {
  cf.br ^next
^next:
  return
}
