ingot_library(Vectorize
  BodyEvaluator.cpp
  StripLoop.cpp
  VectorMemory.cpp
  Vectorize.cpp
  LINK IngotAnalysis)
