ingot_library(Outline
  Constants.cpp
  InPlace.cpp
  Outline.cpp
  LINK IngotAnalysis)
