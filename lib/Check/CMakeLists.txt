ingot_library(Check
  Cuts.cpp
  Distance.cpp
  Findings.cpp
  IndexLimits.cpp
  Inputs.cpp
  Jitter.cpp
  Passes.cpp
  LINK IngotPipeline IngotRuntime)
