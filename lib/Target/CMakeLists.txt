ingot_library(Target Gpu.cpp RISCV.cpp Target.cpp LINK IngotDialect)
