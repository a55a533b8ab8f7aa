ingot_library(Nest
  Assembly.cpp
  ByteProduct.cpp
  Columns.cpp
  Contraction.cpp
  Convolution.cpp
  Formula.cpp
  Nest.cpp
  NestFusion.cpp
  NestReader.cpp
  Padding.cpp
  VectorLength.cpp
  LINK IngotAnalysis IngotTarget)
