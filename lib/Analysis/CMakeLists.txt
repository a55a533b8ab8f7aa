ingot_library(Analysis
  Combiner.cpp
  Extent.cpp
  View.cpp
  LINK IngotDialect)
