ingot_library(Fuse
  Passes.cpp
  LINK IngotAnalysis IngotTarget)
