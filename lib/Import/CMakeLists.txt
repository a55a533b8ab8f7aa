ingot_library(Import
  LoadModel.cpp
  Passes.cpp
  LINK IngotAnalysis IngotTarget)
