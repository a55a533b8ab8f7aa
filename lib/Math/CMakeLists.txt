ingot_library(Math
  CarryBF16AsI16.cpp
  ExpandConversions.cpp
  ExpandFunctions.cpp
  ExpandMinMax.cpp
  Exponential.cpp
  Logarithm.cpp
  Passes.cpp
  Power.cpp
  Remainder.cpp
  Rewrite.cpp
  Sigmoidal.cpp
  Term.cpp
  Trigonometric.cpp
  VerifyArithmetic.cpp
  WidenFloats.cpp
  LINK IngotDialect)
