# Parsing MLIR's op definitions takes longer than compiling most of our files,
# so every library shares one precompiled copy of them.
file(CONFIGURE OUTPUT Precompiled.cpp CONTENT "")
add_library(IngotPrecompiled OBJECT ${CMAKE_CURRENT_BINARY_DIR}/Precompiled.cpp)
target_precompile_headers(IngotPrecompiled PRIVATE
  <llvm/ADT/TypeSwitch.h>
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/Linalg/IR/Linalg.h>
  <mlir/Dialect/Math/IR/Math.h>
  <mlir/Dialect/MemRef/IR/MemRef.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Dialect/Tensor/IR/Tensor.h>
  <mlir/Dialect/Vector/IR/VectorOps.h>
  <mlir/Pass/Pass.h>
  <mlir/Pass/PassManager.h>
  <mlir/Transforms/DialectConversion.h>
  <mlir/Transforms/GreedyPatternRewriteDriver.h>)

# ingot_library(<name> <source>... [LINK <library>...])
#
# Adds the library Ingot<name>, built on MLIR and on the libraries listed.
function(ingot_library name)
  cmake_parse_arguments(ARG "" "" LINK ${ARGN})
  add_library(Ingot${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(Ingot${name} PUBLIC ${ARG_LINK} MLIR LLVM)
  target_precompile_headers(Ingot${name} REUSE_FROM IngotPrecompiled)
  set_target_properties(Ingot${name} PROPERTIES DEFINE_SYMBOL "")
  if(TARGET Ingot${name}IncGen)
    add_dependencies(Ingot${name} Ingot${name}IncGen)
  endif()
endfunction()

# A folder depends only on folders above it.
add_subdirectory(Runtime)
add_subdirectory(Dialect)
add_subdirectory(Target)
add_subdirectory(Analysis)
add_subdirectory(Normalize)
add_subdirectory(Lowering)
add_subdirectory(Onnx)
add_subdirectory(TfLite)
add_subdirectory(Import)
add_subdirectory(Fold)
add_subdirectory(Raise)
add_subdirectory(Nest)
add_subdirectory(Batch)
add_subdirectory(Fuse)
add_subdirectory(Split)
add_subdirectory(Schedule)
add_subdirectory(Outline)
add_subdirectory(Tile)
add_subdirectory(GpuTile)
add_subdirectory(Vectorize)
add_subdirectory(Math)
add_subdirectory(Host)
add_subdirectory(GpuCode)
add_subdirectory(Pipeline)
add_subdirectory(Output)
add_subdirectory(Emulator)
add_subdirectory(Profile)
add_subdirectory(Inspect)
add_subdirectory(Check)
add_subdirectory(Python)
