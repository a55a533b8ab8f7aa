ingot_library(Import
  Passes.cpp
  LINK IngotAnalysis IngotTarget)
