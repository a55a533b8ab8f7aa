ingot_library(Outline Outline.cpp LINK IngotAnalysis)
