ingot_library(Vectorize
  Passes.cpp
  LINK IngotAnalysis IngotTarget)
