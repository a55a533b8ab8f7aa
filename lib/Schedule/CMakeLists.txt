ingot_library(Schedule
  Passes.cpp
  LINK IngotAnalysis IngotTarget)
