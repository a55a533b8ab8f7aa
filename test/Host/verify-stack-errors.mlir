// RUN: ingot-opt %s --split-input-file --ingot-verify-stack --verify-diagnostics

llvm.func @kernel(%n: i64) {
  // expected-error @below {{the stack of 'kernel' is unbounded: the size of this allocation is no constant}}
  %array = llvm.alloca %n x f32 : (i64) -> !llvm.ptr
  llvm.return
}

// -----

llvm.func @kernel() {
  %one = llvm.mlir.constant(1 : i64) : i64
  llvm.br ^loop
^loop:
  // expected-error @below {{this allocation is not at its start}}
  %array = llvm.alloca %one x f32 : (i64) -> !llvm.ptr
  llvm.br ^loop
}

// -----

llvm.func @even() {
  llvm.call @odd() : () -> ()
  llvm.return
}
llvm.func @odd() {
  // expected-error @below {{the stack of 'odd' is unbounded: this call is recursive}}
  llvm.call @even() : () -> ()
  llvm.return
}
