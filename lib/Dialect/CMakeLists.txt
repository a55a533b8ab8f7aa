ingot_library(Dialect
  IngotDialect.cpp
  IngotOps.cpp
  WeightFiles.cpp
  WeightPacking.cpp
  Weights.cpp)
