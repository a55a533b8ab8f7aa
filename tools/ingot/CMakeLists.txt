add_executable(ingot
  Bench.cpp
  CheckCommand.cpp
  Checker.cpp
  Compile.cpp
  Compiler.cpp
  Ingot.cpp
  InspectCommand.cpp
  Library.cpp
  ProfileCommand.cpp
  ReaderGuard.cpp
  Reference.cpp
  Run.cpp
  SanitizedRun.cpp
  Sources.cpp
  Stopwatch.cpp)
target_link_libraries(ingot PRIVATE IngotCheck IngotEmulator IngotInspect
                      IngotOutput IngotPipeline IngotProfile ${CMAKE_DL_LIBS})
# A model that is being profiled calls it.
target_link_options(ingot PRIVATE -Wl,--undefined=ingot_probe
                    -Wl,--export-dynamic-symbol=ingot_probe)
set_property(SOURCE Ingot.cpp PROPERTY
             COMPILE_DEFINITIONS INGOT_VERSION="${PROJECT_VERSION}")

# Appends to `libraries` those of ours that `target` needs, directly or not.
function(collect_libraries target)
  get_target_property(linked ${target} LINK_LIBRARIES)
  foreach(library IN LISTS linked)
    if(library MATCHES "^Ingot" AND NOT library IN_LIST libraries)
      list(APPEND libraries ${library})
      collect_libraries(${library})
    endif()
  endforeach()
  set(libraries ${libraries} PARENT_SCOPE)
endfunction()
set(libraries "")
collect_libraries(ingot)

if(INGOT_STANDALONE)
  include(Standalone.cmake)
  ingot_link_standalone(ingot ${libraries})
else()
  set_target_properties(ingot PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  if(BUILD_SHARED_LIBS)
    # Unlike a RUNPATH, an RPATH also finds what the libraries themselves need.
    target_link_options(ingot PRIVATE -Wl,--disable-new-dtags)
    set_target_properties(ingot PROPERTIES INSTALL_RPATH $ORIGIN/../lib/ingot)
    install(TARGETS ${libraries} LIBRARY DESTINATION lib/ingot)
  endif()
endif()
install(TARGETS ingot RUNTIME DESTINATION bin)
