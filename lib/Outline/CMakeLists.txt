ingot_library(Outline
  Constants.cpp
  Outline.cpp
  LINK IngotAnalysis)
