# Stand-ins for the vendors' drivers. Nothing loads them unless their folder is
# on LD_LIBRARY_PATH.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gpu-drivers)

# They are loaded into programs that have no sanitizer's runtime.
add_compile_options(-fno-sanitize=all)
add_link_options(-fno-sanitize=all)

add_subdirectory(Cuda)
add_subdirectory(Hip)
