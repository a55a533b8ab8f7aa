//===- SanitizerOptions.cpp - Defaults of a sanitized compiler ------------===//
//
// They are built in, and not in the environment, because the programs that the
// compiler starts have sanitizers of their own.
//
//===----------------------------------------------------------------------===//

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)

/// The allocators in LLVM's headers poison memory that a libMLIR built without
/// the sanitizer then hands out again.
extern "C" const char *__asan_default_options() {
  return "allow_user_poisoning=0:exitcode=99";
}

/// Status 1 is how the compiler refuses bad input, which tests expect.
extern "C" const char *__ubsan_default_options() {
  return "print_stacktrace=1:exitcode=99";
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
