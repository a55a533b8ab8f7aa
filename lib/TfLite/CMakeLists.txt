find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
find_program(FLATC flatc REQUIRED)

add_custom_command(OUTPUT Schema_generated.h DEPENDS Schema.fbs
  COMMAND ${FLATC} --cpp --scoped-enums ${CMAKE_CURRENT_SOURCE_DIR}/Schema.fbs)
add_custom_target(IngotTfLiteIncGen DEPENDS Schema_generated.h)

ingot_library(TfLite
  FixedPoint.cpp
  Graph.cpp
  ImportTfLite.cpp
  ModelFile.cpp
  Node.cpp
  Quantization.cpp
  Sparsity.cpp
  Tosa.cpp
  Ops/Activations.cpp
  Ops/ControlFlow.cpp
  Ops/Convolutions.cpp
  Ops/Detection.cpp
  Ops/Elementwise.cpp
  Ops/Indexing.cpp
  Ops/Pooling.cpp
  Ops/Products.cpp
  Ops/Recurrent.cpp
  Ops/Reductions.cpp
  Ops/Reshaping.cpp
  Ops/Resize.cpp
  Ops/Slicing.cpp
  Ops/Spectra.cpp
  Ops/Window.cpp
  LINK IngotLowering)
target_include_directories(IngotTfLite SYSTEM PRIVATE
  ${FLATBUFFERS_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
# The headers suffice, unless they are to parse numbers in a locale of their own.
target_compile_definitions(IngotTfLite PRIVATE FLATBUFFERS_LOCALE_INDEPENDENT=0)
