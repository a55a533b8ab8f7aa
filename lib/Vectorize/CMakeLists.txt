ingot_library(Vectorize
  BodyEvaluator.cpp
  CanonicalizeMasks.cpp
  MaskBounds.cpp
  MaskForwarding.cpp
  MaskRegions.cpp
  StripLoop.cpp
  TileReduction.cpp
  TileStep.cpp
  UniformMasks.cpp
  VectorMemory.cpp
  Vectorize.cpp
  LINK IngotNest)
