# Sets `result` to the options that make `ingot compile` agree with the compiler
# of `language`. Only that compiler knows its own defaults, so this reads the
# macros that it defines.
function(_ingot_follow_toolchain result language)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" kind)
  separate_arguments(flags UNIX_COMMAND
    "${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${kind}}")
  get_directory_property(more COMPILE_OPTIONS)
  list(APPEND flags ${more})
  list(FILTER flags INCLUDE REGEX "^(-m[a-z0-9]|--target=)[^<>]*$")
  list(FILTER flags EXCLUDE REGEX "^-mllvm")
  if(CMAKE_${language}_COMPILER_TARGET AND
     CMAKE_${language}_COMPILER_ID MATCHES Clang)
    list(PREPEND flags --target=${CMAKE_${language}_COMPILER_TARGET})
  endif()
  # These are the further words of a CC such as `ccache gcc`.
  separate_arguments(wrapped UNIX_COMMAND "${CMAKE_${language}_COMPILER_ARG1}")
  execute_process(
    COMMAND "${CMAKE_${language}_COMPILER}" ${wrapped} ${flags} -E -dM -x c -
    INPUT_FILE /dev/null OUTPUT_VARIABLE macros ERROR_VARIABLE complaint)

  if(macros MATCHES "#define __riscv_xlen ([0-9]+)")
    _ingot_follow_riscv(options ${CMAKE_MATCH_1} "${wrapped};${flags}" "${macros}")
  elseif(NOT macros MATCHES "#define __x86_64__ ")
    message(FATAL_ERROR "ingot_add_model: Ingot compiles for x86-64 and RISC-V, "
            "and ${CMAKE_${language}_COMPILER} for neither. ${complaint}")
  elseif(macros MATCHES "__AVX512VL__ " AND macros MATCHES "__AVX512BW__ ")
    set(options --target=x86-64-v4)
  elseif(macros MATCHES "__AVX2__ " OR CMAKE_CROSSCOMPILING)
    set(options --target=x86-64-v3)
  else()
    set(options --target=host)
  endif()
  set(${result} ${options} PARENT_SCOPE)
endfunction()

# Sets `result` to those of a core's extensions that a model's code can use, as
# -march spells them.
function(_ingot_spell_extensions result macros)
  set(spelling "")
  foreach(name i e m a f d c v)
    if(macros MATCHES "#define __riscv_${name} ")
      string(APPEND spelling ${name})
    endif()
  endforeach()
  foreach(name zba zbb zfh zfhmin zve32f zve32x zve64d zve64f zve64x zvfh zvfhmin)
    if(macros MATCHES "#define __riscv_${name} ")
      string(APPEND spelling _${name})
    endif()
  endforeach()
  if(macros MATCHES "#define __riscv_v_min_vlen ([0-9]+)")
    string(APPEND spelling _zvl${CMAKE_MATCH_1}b)
  endif()
  set(${result} ${spelling} PARENT_SCOPE)
endfunction()

function(_ingot_follow_riscv result bits flags macros)
  set(abi lp64)
  if(bits EQUAL 32)
    set(abi ilp32)
  endif()
  if(macros MATCHES "__riscv_float_abi_double ")
    string(APPEND abi d)
  elseif(macros MATCHES "__riscv_float_abi_single ")
    string(APPEND abi f)
  endif()

  # The last -march wins. Without that or -mcpu, a toolchain assumes the least of
  # a core, which says nothing about the one at hand.
  set(core --target=riscv${bits})
  if(flags MATCHES "(^|;)-mcpu=")
    _ingot_spell_extensions(extensions "${macros}")
    set(core --march=rv${bits}${extensions})
  endif()
  foreach(flag IN LISTS flags)
    if(flag MATCHES "^-march=")
      set(core -${flag})
    endif()
  endforeach()
  set(${result} ${core} --mabi=${abi} PARENT_SCOPE)
endfunction()
