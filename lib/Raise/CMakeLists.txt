ingot_library(Raise
  Attention.cpp
  BypassCopies.cpp
  Composition.cpp
  Decompose.cpp
  Formulas.cpp
  Generics.cpp
  Passes.cpp
  RaiseAttention.cpp
  RaiseNorm.cpp
  RaiseSoftmax.cpp
  Root.cpp
  Rows.cpp
  Term.cpp
  WidenSums.cpp
  ZeroedNaN.cpp
  LINK IngotAnalysis IngotFold IngotNormalize)
