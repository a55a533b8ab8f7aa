ingot_library(Normalize
  AssertSizes.cpp
  BufferContents.cpp
  BufferOps.cpp
  DeadOps.cpp
  FlattenBranches.cpp
  FormViews.cpp
  Generalize.cpp
  GuardIndices.cpp
  HoistSizes.cpp
  MergeDuplicates.cpp
  Passes.cpp
  RaiseBuffers.cpp
  RestateSizes.cpp
  SimplifyGenerics.cpp
  TensorAssertions.cpp
  LINK IngotAnalysis)
