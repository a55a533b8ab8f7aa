# ingot_add_model(<name> <model> [TARGET <target>] [DIMS <name>=<size>...]
#                 [OPTIONS <option>...])
#
# Adds the static library <name>, which holds the compiled <model> and gives
# what links it the header <name>.h.
function(ingot_add_model name model)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" TARGET "DIMS;OPTIONS")
  if(DEFINED ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "ingot_add_model: expected TARGET, DIMS or OPTIONS, "
            "but found '${ARG_UNPARSED_ARGUMENTS}'")
  elseif("TARGET" IN_LIST ARG_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "ingot_add_model: expected a value after TARGET")
  endif()
  if(CMAKE_C_COMPILER_LOADED)
    set(language C)
  elseif(CMAKE_CXX_COMPILER_LOADED)
    set(language CXX)
  else()
    message(FATAL_ERROR "ingot_add_model: the project must enable C or CXX")
  endif()

  if(NOT ARG_TARGET)
    set(ARG_TARGET "${INGOT_TARGET}")
  endif()
  if(ARG_TARGET)
    set(options --target=${ARG_TARGET})
  else()
    _ingot_follow_toolchain(options ${language})
  endif()
  list(TRANSFORM ARG_DIMS PREPEND --dim=)

  get_filename_component(model "${model}" ABSOLUTE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/ingot/${name}")
  set(stem "${folder}/${name}")
  add_custom_command(OUTPUT "${stem}.o" "${stem}.h"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND Ingot::ingot compile "${model}" -o "${stem}.o" --depfile "${stem}.d"
            ${options} ${ARG_DIMS} ${ARG_OPTIONS}
    DEPENDS "${model}" "$<TARGET_FILE:Ingot::ingot>"
    DEPFILE "${stem}.d"
    COMMENT "Compiling the model ${name}"
    VERBATIM)

  add_library(${name} STATIC "${stem}.o" "${stem}.h")
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE ${language})
  target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${folder}>")
  # For the header's pool, and for loading a GPU's driver. Firmware has neither.
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    target_link_libraries(${name} INTERFACE -pthread ${CMAKE_DL_LIBS})
  endif()
endfunction()
