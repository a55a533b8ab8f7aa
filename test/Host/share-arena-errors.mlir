// RUN: ingot-opt %s --split-input-file --ingot-share-arena --verify-diagnostics

// expected-error @below {{expected a definition of @main.arena_bytes}}
module {}

// -----

// expected-error @below {{expected one block that takes sizes, and returns a status and a size}}
func.func @main.arena_bytes(%bytes: index) -> index {
  return %bytes : index
}
