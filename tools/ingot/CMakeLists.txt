add_executable(ingot Compile.cpp Compiler.cpp Ingot.cpp Library.cpp
               ReaderGuard.cpp Run.cpp SanitizedRun.cpp Stopwatch.cpp)
target_link_libraries(ingot PRIVATE IngotEmulator IngotOutput IngotPipeline
                      ${CMAKE_DL_LIBS})
set_property(SOURCE Ingot.cpp PROPERTY
             COMPILE_DEFINITIONS INGOT_VERSION="${PROJECT_VERSION}")
