# The compiler copies one of these objects into each model for a GPU. So they are
# built in the same way whatever the compiler is, and need only the C library.
foreach(vendor Cuda Hip)
  set(runtime Ingot${vendor}Runtime)
  add_executable(${runtime} Context.c Driver.c HostCall.c Queue.c ${vendor}.c)
  target_compile_options(${runtime} PRIVATE
    -Os -g0 -march=x86-64 -fvisibility=hidden -fno-sanitize=all -fno-lto)
  target_link_options(${runtime} PRIVATE -r -nostdlib -fno-sanitize=all)
  set_target_properties(${runtime} PROPERTIES
    C_STANDARD 11
    POSITION_INDEPENDENT_CODE OFF
    COMPILE_FLAGS -fPIC
    SUFFIX .o
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
target_compile_definitions(IngotHipRuntime PRIVATE INGOT_GPU_HIP)
