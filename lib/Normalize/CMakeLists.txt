ingot_library(Normalize
  AssertSizes.cpp
  DeadOps.cpp
  FlattenBranches.cpp
  FormViews.cpp
  Generalize.cpp
  GuardIndices.cpp
  HoistSizes.cpp
  MergeDuplicates.cpp
  Passes.cpp
  RestateSizes.cpp
  SimplifyGenerics.cpp
  LINK IngotAnalysis)
