ingot_library(Split
  Chunking.cpp
  SplitReductions.cpp
  SplitRows.cpp
  SplitSums.cpp
  LINK IngotFuse)
