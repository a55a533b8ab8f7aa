ingot_library(Split
  BlockDepth.cpp
  Chunking.cpp
  Pieces.cpp
  Replacement.cpp
  SplitAttention.cpp
  SplitReductions.cpp
  SplitRows.cpp
  SplitSums.cpp
  LINK IngotFuse IngotTarget)
