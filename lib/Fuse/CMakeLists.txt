ingot_library(Fuse
  CenterBytes.cpp
  Chain.cpp
  ConcatInPlace.cpp
  ConcatPlan.cpp
  FormChains.cpp
  Fuse.cpp
  Grouping.cpp
  NestWriter.cpp
  Sequential.cpp
  SplitConcats.cpp
  WeightZeroPoints.cpp
  LINK IngotLowering IngotNest IngotNormalize)
