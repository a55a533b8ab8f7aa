ingot_library(Target Target.cpp LINK IngotDialect)
