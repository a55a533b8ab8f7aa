ingot_library(Target Fleet.cpp Gpu.cpp Machine.cpp RISCV.cpp Target.cpp
  LINK IngotDialect)
