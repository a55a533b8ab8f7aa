//===- Processor.cpp - What this processor can run ------------------------===//

#include "ingot/Runtime/Processor.h"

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
#endif
  return missing;
}
