# libcuda.so.1: the driver's interface, and under it an interpreter of PTX.
add_library(ingot-gpu-executor SHARED
  ApiContext.cpp
  ApiKernels.cpp
  ApiMemory.cpp
  ApiStreams.cpp
  Device.cpp
  Ptx/Access.cpp
  Ptx/Bits.cpp
  Ptx/Block.cpp
  Ptx/Collectives.cpp
  Ptx/Comparisons.cpp
  Ptx/Conversions.cpp
  Ptx/Counts.cpp
  Ptx/Decoder.cpp
  Ptx/Floats.cpp
  Ptx/Integers.cpp
  Ptx/Lexer.cpp
  Ptx/Matrices.cpp
  Ptx/Memory.cpp
  Ptx/Module.cpp
  Ptx/Races.cpp
  Ptx/Statement.cpp
  Ptx/Transfers.cpp)
target_include_directories(ingot-gpu-executor PRIVATE .)
# Optimised in every kind of build, since a loop over a warp has to vectorize.
# A register has no one type, and an instruction rounds as it says.
target_compile_options(ingot-gpu-executor PRIVATE
  -O2 -march=x86-64-v3 -fopenmp-simd -fno-math-errno -fno-strict-aliasing
  -ffp-contract=off)
# It reports leaks when the process ends, so it stays until then.
target_link_options(ingot-gpu-executor PRIVATE -Wl,-z,nodelete)
set_target_properties(ingot-gpu-executor PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 CXX_VISIBILITY_PRESET hidden
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# clang-tidy looks for the settings of a unity build in the build tree.
configure_file(.clang-tidy .clang-tidy COPYONLY)
