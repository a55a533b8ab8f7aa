ingot_library(Target Gpu.cpp Machine.cpp RISCV.cpp Target.cpp LINK IngotDialect)
