# Defines Ingot::ingot, which is the compiler, and ingot_add_model.

# Makefile generators learnt DEPFILE in this version.
if(CMAKE_VERSION VERSION_LESS 3.20)
  set(Ingot_FOUND FALSE)
  set(Ingot_NOT_FOUND_MESSAGE "Ingot needs CMake 3.20 or newer")
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.20)
if(NOT TARGET Ingot::ingot)
  get_filename_component(_ingot_program
    "${CMAKE_CURRENT_LIST_DIR}/../../../bin/ingot" ABSOLUTE)
  add_executable(Ingot::ingot IMPORTED GLOBAL)
  set_target_properties(Ingot::ingot PROPERTIES
                        IMPORTED_LOCATION "${_ingot_program}")
  unset(_ingot_program)
endif()
include("${CMAKE_CURRENT_LIST_DIR}/IngotToolchain.cmake" NO_POLICY_SCOPE)
include("${CMAKE_CURRENT_LIST_DIR}/IngotAddModel.cmake" NO_POLICY_SCOPE)
cmake_policy(POP)
