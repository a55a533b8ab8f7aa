ingot_library(Vectorize
  BodyEvaluator.cpp
  StripLoop.cpp
  TileReduction.cpp
  TileStep.cpp
  VectorMemory.cpp
  Vectorize.cpp
  LINK IngotNest)
