add_subdirectory(Dialect)

# Each of these folders declares its passes in a Passes.td.
foreach(group Import Normalize Fold Raise Batch Fuse Split Schedule Outline Tile
              GpuTile Vectorize Math Host GpuCode Pipeline Check)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${group})
  set(LLVM_TARGET_DEFINITIONS ${group}/Passes.td)
  set(TABLEGEN_OUTPUT "")
  mlir_tablegen(${group}/Passes.h.inc -gen-pass-decls -name ${group})
  add_public_tablegen_target(Ingot${group}IncGen)
endforeach()
