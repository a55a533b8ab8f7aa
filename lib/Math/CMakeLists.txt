ingot_library(Math
  Passes.cpp
  LINK IngotAnalysis IngotTarget)
