//===- Processor.cpp - What this processor can run ------------------------===//

#include "ingot/Runtime/Processor.h"

#ifdef __riscv
#include <csetjmp>
#include <csignal>

/// Returns the bits in a vector register, or 0 if there is no vector unit. Not
/// every kernel or emulator says so, but each faults without one.
static unsigned long probeVectorBits() {
  static sigjmp_buf fault;
  volatile unsigned long bytes = 0;
  auto previous = std::signal(SIGILL, [](int) { siglongjmp(fault, 1); });
  if (sigsetjmp(fault, /*savemask=*/1) == 0)
    __asm__ volatile("csrr %0, 0xC22 # vlenb" : "=r"(bytes));
  std::signal(SIGILL, previous);
  return 8 * bytes;
}
#endif

std::string
mlir::ingot::runtime::findMissingFeatures(const std::string &features) {
  std::string missing;
  [[maybe_unused]] auto check = [&](const std::string &name, bool isPresent) {
    if (!isPresent &&
        ("," + features + ",").find("," + name + ",") != std::string::npos)
      missing += (missing.empty() ? "" : ", ") + name;
  };
#ifdef __x86_64__
  // The builtin takes only literals. These are the features that both GCC and
  // Clang can ask about; no processor has the others without one of them.
#define INGOT_CHECK_FEATURE(name) check(name, __builtin_cpu_supports(name))
  INGOT_CHECK_FEATURE("sse4.2");
  INGOT_CHECK_FEATURE("sse4a");
  INGOT_CHECK_FEATURE("avx");
  INGOT_CHECK_FEATURE("avx2");
  INGOT_CHECK_FEATURE("bmi2");
  INGOT_CHECK_FEATURE("fma");
  INGOT_CHECK_FEATURE("fma4");
  INGOT_CHECK_FEATURE("gfni");
  INGOT_CHECK_FEATURE("avx512f");
  INGOT_CHECK_FEATURE("avx512bw");
  INGOT_CHECK_FEATURE("avx512cd");
  INGOT_CHECK_FEATURE("avx512dq");
  INGOT_CHECK_FEATURE("avx512vl");
  INGOT_CHECK_FEATURE("avx512vbmi");
  INGOT_CHECK_FEATURE("avx512vnni");
  INGOT_CHECK_FEATURE("avx512bf16");
#undef INGOT_CHECK_FEATURE
#elif defined(__riscv)
  unsigned long vectorBits = probeVectorBits();
  check("v", vectorBits != 0);
  // Any vector extension implies a least length, such as zvl128b.
  for (unsigned long bits = 32; bits <= 65536 && missing.empty(); bits *= 2)
    check("zvl" + std::to_string(bits) + "b", vectorBits >= bits);
#endif
  return missing;
}
