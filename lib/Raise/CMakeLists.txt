ingot_library(Raise
  Passes.cpp
  LINK IngotAnalysis IngotTarget)
