add_subdirectory(ingot-opt)
