add_subdirectory(ingot)
add_subdirectory(ingot-opt)
add_subdirectory(package)

if(INGOT_SANITIZE)
  target_sources(ingot PRIVATE SanitizerOptions.cpp)
  target_sources(ingot-opt PRIVATE SanitizerOptions.cpp)
endif()
