ingot_library(Analysis
  Combiner.cpp
  Extent.cpp
  InputDependence.cpp
  NodeNames.cpp
  View.cpp
  LINK IngotDialect)
