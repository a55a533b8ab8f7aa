ingot_library(Tile
  Passes.cpp
  LINK IngotAnalysis IngotTarget)
