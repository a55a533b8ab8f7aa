# libamdhip64.so.6: it records and checks calls, and runs no kernel.
add_library(ingot-hip-recorder SHARED Recorder.cpp)
target_link_options(ingot-hip-recorder PRIVATE -Wl,-z,nodelete)
set_target_properties(ingot-hip-recorder PROPERTIES
  OUTPUT_NAME amdhip64 SOVERSION 6 CXX_VISIBILITY_PRESET hidden)
