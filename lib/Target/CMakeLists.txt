ingot_library(Target RISCV.cpp Target.cpp LINK IngotDialect)
