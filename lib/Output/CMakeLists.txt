find_package(LLD REQUIRED CONFIG HINTS ${LLVM_CMAKE_DIR}/../lld)

file(GLOB runtime_sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/include/ingot/Runtime/*.h
  ${PROJECT_SOURCE_DIR}/lib/Runtime/*.cpp)
list(TRANSFORM runtime_sources PREPEND ${PROJECT_SOURCE_DIR}/
     OUTPUT_VARIABLE runtime_paths)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/RuntimeSources.inc)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${runtime_sources}" -DOUTPUT=${embedded}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/EmbedSources.cmake
  DEPENDS EmbedSources.cmake ${runtime_paths}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  VERBATIM)

# Writes the file `input` to `output` as a C string literal.
function(embed_bytes input dependency output)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/EmbedBytes.cmake)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${output}
            -P ${script}
    DEPENDS ${script} ${dependency}
    VERBATIM)
endfunction()
embed_bytes($<TARGET_FILE:IngotCudaRuntime> IngotCudaRuntime CudaRuntime.inc)
embed_bytes($<TARGET_FILE:IngotHipRuntime> IngotHipRuntime HipRuntime.inc)

ingot_library(Output
  ArithmeticHelpers.cpp
  BackEnd.cpp
  BaselineHelpers.cpp
  CodeGenerator.cpp
  DeviceOutput.cpp
  DotProducts.cpp
  Exports.cpp
  FrameSizes.cpp
  GpuRuntime.cpp
  Header.cpp
  Instrumentation.cpp
  Link.cpp
  Model.cpp
  ObjectCode.cpp
  Output.cpp
  Oversized.cpp
  Parts.cpp
  ProcessorCheck.cpp
  Program.cpp
  RuntimeSources.cpp
  ScratchFolder.cpp
  StackUsage.cpp
  WeightsObject.cpp
  ${embedded}
  CudaRuntime.inc
  HipRuntime.inc
  LINK IngotDialect IngotGpuCode IngotRuntime IngotTarget)
target_include_directories(IngotOutput PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(IngotOutput PRIVATE lldELF)
