ingot_library(Host
  Passes.cpp
  LINK IngotAnalysis IngotTarget)
