ingot_library(Vectorize
  BodyEvaluator.cpp
  CanonicalizeMasks.cpp
  GroupPressure.cpp
  LaneReduction.cpp
  MaskBounds.cpp
  MaskForwarding.cpp
  MaskRegions.cpp
  PinSplats.cpp
  RegisterForwarding.cpp
  SetVectorLength.cpp
  StripLoop.cpp
  TileReduction.cpp
  TileStep.cpp
  UniformMasks.cpp
  VectorMemory.cpp
  Vectorize.cpp
  LINK IngotSchedule)
