cmake_minimum_required(VERSION 3.22)
project(Ingot VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Distributions build LLVM without assertions, so the ones in its headers are
# all that catches misuse of it. The default build optimises and keeps them.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Checked CACHE STRING "The kind of build" FORCE)
endif()
if(NOT CMAKE_CXX_FLAGS_CHECKED)
  set(CMAKE_C_FLAGS_CHECKED -O2)
  set(CMAKE_CXX_FLAGS_CHECKED -O2)
endif()

find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS}
                    ${PROJECT_BINARY_DIR}/include)
include_directories(${PROJECT_SOURCE_DIR}/include)
add_compile_options(-Wall -Wextra -Wno-unused-parameter
                    -Wno-missing-field-initializers)

option(INGOT_STANDALONE "Link LLVM, MLIR and lld into the ingot program" OFF)
option(INGOT_SANITIZE "Build the compiler with ASan and UBSan" OFF)
if(INGOT_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# Without this, a shared build looks up each of its own functions by name in
# every process.
string(APPEND CMAKE_SHARED_LINKER_FLAGS " -Wl,-Bsymbolic-functions")

add_subdirectory(include/ingot)
add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(benchmarks)

enable_testing()
add_subdirectory(test)
