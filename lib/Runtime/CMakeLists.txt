# `--emit exe` builds these sources on the user's machine, so they use neither
# LLVM nor anything newer than C++17.
find_package(Threads REQUIRED)
add_library(IngotRuntime
  Call.cpp
  CommandLine.cpp
  DimensionSizes.cpp
  Inflate.cpp
  InputFile.cpp
  Instance.cpp
  Narrow.cpp
  Npy.cpp
  Npz.cpp
  Processor.cpp
  Runner.cpp
  StagedFiles.cpp
  Tensor.cpp)
target_link_libraries(IngotRuntime PUBLIC Threads::Threads)
set_target_properties(IngotRuntime PROPERTIES CXX_STANDARD 17)

add_subdirectory(Gpu)

# clang-tidy looks for the settings of a unity build in the build tree.
configure_file(.clang-tidy .clang-tidy COPYONLY)
