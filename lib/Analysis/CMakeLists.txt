ingot_library(Analysis
  Extent.cpp
  View.cpp
  LINK IngotDialect)
