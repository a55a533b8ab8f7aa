ingot_library(Normalize
  FormViews.cpp
  Generalize.cpp
  GuardIndices.cpp
  Passes.cpp
  SimplifyGenerics.cpp
  LINK IngotAnalysis)
