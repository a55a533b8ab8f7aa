ingot_library(Nest
  Assembly.cpp
  ByteProduct.cpp
  Contraction.cpp
  Formula.cpp
  Nest.cpp
  NestFusion.cpp
  NestReader.cpp
  Padding.cpp
  VectorLength.cpp
  LINK IngotAnalysis IngotTarget)
