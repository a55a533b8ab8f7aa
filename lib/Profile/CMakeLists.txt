ingot_library(Profile
  Probes.cpp
  Profile.cpp
  Roofline.cpp
  Timeline.cpp
  LINK IngotFuse)
# It times its own loops, so every build optimises it.
set_source_files_properties(Roofline.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-ffp-contract=fast"
  SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
