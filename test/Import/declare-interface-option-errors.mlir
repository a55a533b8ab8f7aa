// DEFINE: %{dim} = not ingot-opt %s --ingot-declare-interface=dimensions
// RUN: %{dim}=batch=2 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: %{dim}=input0.0=two 2>&1 | FileCheck %s --check-prefix=SYNTAX
// RUN: %{dim}=input0.0 2>&1 | FileCheck %s --check-prefix=SYNTAX
// RUN: %{dim}=input0.0=-1 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// RUN: %{dim}=input0.0=8:4 2>&1 | FileCheck %s --check-prefix=ORDER
// RUN: %{dim}=input0.0=1,input0.0=2 2>&1 | FileCheck %s --check-prefix=TWICE

// UNKNOWN: --dim batch=2: the model has no such dimension; it has input0.0, input0.2
// SYNTAX: expected NAME=N or NAME=LOW:HIGH
// NEGATIVE: a size cannot be negative
// ORDER: the lower bound is above the upper bound
// TWICE: 'input0.0' is given twice
func.func @main(%x: tensor<?x4x?xf32>) {
  return
}
