ingot_library(Lowering
  BuildComputations.cpp
  BuildMovement.cpp
  BuildSizes.cpp
  EntryBuilder.cpp
  Evaluator.cpp
  GenericBuilder.cpp
  Indices.cpp
  Loops.cpp
  Scalar.cpp
  Sequential.cpp
  SizeChecks.cpp
  Sizes.cpp
  StoredTensor.cpp
  Survey.cpp
  LINK IngotAnalysis)
