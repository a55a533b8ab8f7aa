add_executable(ingot-opt IngotOpt.cpp)
target_link_libraries(ingot-opt PRIVATE IngotCheck IngotPipeline)
