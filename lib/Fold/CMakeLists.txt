ingot_library(Fold
  BatchLanes.cpp
  Elements.cpp
  EvaluateCopies.cpp
  EvaluateGeneric.cpp
  FoldConstants.cpp
  Guard.cpp
  HoistSlices.cpp
  IndexCode.cpp
  LaneOps.cpp
  LaneProgram.cpp
  Lanes.cpp
  NarrowReductions.cpp
  Tables.cpp
  TabulateIndices.cpp
  LINK IngotAnalysis IngotNormalize)
