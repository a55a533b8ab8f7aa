ingot_library(Normalize
  AssertSizes.cpp
  DeadOps.cpp
  FlattenBranches.cpp
  FormViews.cpp
  Generalize.cpp
  GuardIndices.cpp
  Passes.cpp
  SimplifyGenerics.cpp
  LINK IngotAnalysis)
