# Links a program against the archives of LLVM, MLIR and lld, so that at run
# time it needs only the C library.

# ingot_link_standalone(<program> <library>...)
#
# The CMake targets of MLIR's and lld's archives link the shared LLVM, and those
# of LLVM's link Z3 and Polly. So this names the files, and takes the objects of
# Ingot's libraries without their dependencies.
function(ingot_link_standalone program)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>"
       OUTPUT_VARIABLE objects)

  file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a
                     ${LLVM_LIBRARY_DIR}/libLLVM*.a)
  foreach(name MLIRIR LLVMCore lldELF lldCommon z zstd)
    find_library(INGOT_${name}_ARCHIVE lib${name}.a
                 HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
    list(APPEND archives ${INGOT_${name}_ARCHIVE})
  endforeach()

  set(unused ${LLVM_TARGETS_TO_BUILD})
  list(REMOVE_ITEM unused AMDGPU NVPTX RISCV X86)
  list(TRANSFORM unused REPLACE "(.+)" "INGOT_OMIT(\\1)")
  list(JOIN unused " " unused)
  set_property(SOURCE Omitted.cpp PROPERTY
               COMPILE_DEFINITIONS "INGOT_OMITTED_BACK_ENDS=${unused}")

  find_package(Threads REQUIRED)
  target_sources(${program} PRIVATE Omitted.cpp ${objects})
  set_property(TARGET ${program} PROPERTY LINK_LIBRARIES
               -Wl,--start-group ${archives} -Wl,--end-group
               Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${program} PRIVATE -Wl,--gc-sections
                      -static-libstdc++ -static-libgcc)
endfunction()
