find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

ingot_library(Onnx
  Constants.cpp
  ImportOnnx.cpp
  Node.cpp
  OpTable.cpp
  Proto.cpp
  Scope.cpp
  Ops/Activations.cpp
  Ops/Attention.cpp
  Ops/ControlFlow.cpp
  Ops/Convolutions.cpp
  Ops/Elementwise.cpp
  Ops/Fourier.cpp
  Ops/Generators.cpp
  Ops/GridSample.cpp
  Ops/Indexing.cpp
  Ops/LinearAttention.cpp
  Ops/Microsoft.cpp
  Ops/Noise.cpp
  Ops/Norms.cpp
  Ops/Pooling.cpp
  Ops/Products.cpp
  Ops/QLinear.cpp
  Ops/Quantization.cpp
  Ops/Recurrent.cpp
  Ops/Reductions.cpp
  Ops/Reshaping.cpp
  Ops/Resize.cpp
  Ops/Selection.cpp
  Ops/Sequential.cpp
  Ops/Slicing.cpp
  Ops/Window.cpp
  LINK IngotLowering)
target_include_directories(IngotOnnx SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
