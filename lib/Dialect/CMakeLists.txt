ingot_library(Dialect
  BatchOps.cpp
  IngotDialect.cpp
  IngotOps.cpp
  WeightFiles.cpp
  WeightPacking.cpp
  Weights.cpp)
