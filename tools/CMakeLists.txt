add_subdirectory(ingot)
add_subdirectory(ingot-opt)

if(INGOT_SANITIZE)
  target_sources(ingot PRIVATE SanitizerOptions.cpp)
  target_sources(ingot-opt PRIVATE SanitizerOptions.cpp)
endif()
