# qemu loads this, so it takes no sanitizer even where the compiler does.
add_library(IngotCounter MODULE Counter.c)
target_compile_options(IngotCounter PRIVATE -O2 -fno-sanitize=all)
target_link_options(IngotCounter PRIVATE -s -fno-sanitize=all)

embed_bytes($<TARGET_FILE:IngotCounter> IngotCounter Counter.inc)
embed_bytes(${CMAKE_CURRENT_SOURCE_DIR}/Monitor.s Monitor.s Monitor.inc)

add_library(IngotEmulator
  EmulatedModel.cpp
  Guest.cpp
  GuestAllocator.cpp
  GuestDescriptor.cpp
  GuestExecutor.cpp
  GuestLibrary.cpp
  GuestMemory.cpp
  GuestPrograms.cpp
  Qemu.cpp
  Counter.inc
  Monitor.inc)
target_include_directories(IngotEmulator PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(IngotEmulator PUBLIC IngotRuntime LLVM)
