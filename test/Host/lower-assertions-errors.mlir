// RUN: ingot-opt %s --split-input-file --ingot-lower-assertions --verify-diagnostics

// expected-error @below {{expected a status word or result in a function that can fail}}
func.func @mute(%equal: i1) {
  cf.assert %equal, "sizes differ"
  return
}

// -----

func.func @nested(%equal: i1, %ok: i32) -> i32 {
  scf.if %equal {
    // expected-error @below {{expected no structured control flow around it}}
    cf.assert %equal, "sizes differ"
  }
  return %ok : i32
}
