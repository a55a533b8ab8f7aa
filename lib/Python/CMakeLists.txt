# The Python package, which is laid out in the build tree's python/ingot. A
# sanitized module would load only into a sanitized Python.
find_package(Python3 3.11 COMPONENTS Interpreter Development.Module)
if(NOT Python3_Development.Module_FOUND OR INGOT_SANITIZE)
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/ingot)
file(GLOB sources CONFIGURE_DEPENDS ingot/*.py ingot/*.pyi ingot/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()

# The module holds what it uses of the runtime, even in a shared build.
add_library(IngotPython MODULE
  Arrays.cpp
  LoadedLibrary.cpp
  Module.cpp
  Objects.cpp
  $<TARGET_OBJECTS:IngotRuntime>)
target_compile_definitions(IngotPython PRIVATE Py_LIMITED_API=0x030B0000
                           INGOT_VERSION="${PROJECT_VERSION}")
find_package(Threads REQUIRED)
target_link_libraries(IngotPython PRIVATE Python3::Module Threads::Threads
                      ${CMAKE_DL_LIBS})
target_link_options(IngotPython PRIVATE -Wl,--gc-sections
  -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
set_target_properties(IngotPython PROPERTIES
  PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY ${package})

set(INGOT_PYTHON_DESTINATION lib/python3/dist-packages CACHE STRING
    "Where the Python package is installed, relative to the prefix")
install(TARGETS IngotPython DESTINATION ${INGOT_PYTHON_DESTINATION}/ingot)
install(FILES ${sources} DESTINATION ${INGOT_PYTHON_DESTINATION}/ingot)
