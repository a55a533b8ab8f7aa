ingot_library(Lowering
  GenericBuilder.cpp
  SizeChecks.cpp
  Sizes.cpp
  LINK IngotAnalysis)
