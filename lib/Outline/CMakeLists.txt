ingot_library(Outline
  Passes.cpp
  LINK IngotAnalysis IngotTarget)
