ingot_library(Split
  Chunking.cpp
  Pieces.cpp
  Replacement.cpp
  SplitAttention.cpp
  SplitReductions.cpp
  SplitRows.cpp
  SplitSums.cpp
  LINK IngotFuse IngotTarget)
