# Each suite is added only where its tools are found, so that the compiler
# builds without them. `tools/dev test` installs them all and runs every suite.
find_package(GTest)
find_package(Python3 3.11 COMPONENTS Interpreter)
find_program(INGOT_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})

if(GTest_FOUND)
  file(GLOB unit_tests CONFIGURE_DEPENDS Unit/*.cpp)
  if(unit_tests)
    add_executable(ingot-unit-tests ${unit_tests})
    target_link_libraries(ingot-unit-tests PRIVATE
      IngotPipeline IngotRuntime GTest::gtest_main)
    add_test(NAME unit COMMAND ingot-unit-tests)
  endif()
endif()

if(Python3_FOUND AND INGOT_LIT)
  configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
  add_test(NAME lit COMMAND ${INGOT_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})
endif()

# What Integration/work.py counts the compiler's instructions with.
add_executable(ingot-compile-each Work/CompileEach.cpp)
target_link_libraries(ingot-compile-each PRIVATE IngotOutput IngotPipeline)
add_library(ingot-block-counter MODULE Work/BlockCounter.c)
target_include_directories(ingot-block-counter PRIVATE ../lib/Emulator)
target_compile_options(ingot-block-counter PRIVATE -fno-sanitize=all)
target_link_options(ingot-block-counter PRIVATE -fno-sanitize=all)
set_target_properties(ingot-block-counter PROPERTIES PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_subdirectory(GpuDrivers)

if(Python3_FOUND)
  add_test(NAME integration COMMAND Python3::Interpreter -m pytest
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(integration PROPERTIES
    ENVIRONMENT INGOT=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/ingot)
endif()
