add_executable(ingot-contender Contender.cpp)
target_link_libraries(ingot-contender PRIVATE IngotRuntime ${CMAKE_DL_LIBS})
