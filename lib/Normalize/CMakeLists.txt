ingot_library(Normalize
  Passes.cpp
  LINK IngotAnalysis IngotTarget)
