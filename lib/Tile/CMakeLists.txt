ingot_library(Tile
  KernelBuilder.cpp
  KernelLoops.cpp
  KernelSignature.cpp
  LowerGenericKernel.cpp
  PaddedWindows.cpp
  Prefetch.cpp
  Tile.cpp
  TileAttention.cpp
  TileContraction.cpp
  TileElementwise.cpp
  TileNorm.cpp
  TilePass.cpp
  TileRows.cpp
  TileSoftmax.cpp
  ViewBufferization.cpp
  LINK IngotRaise IngotSchedule)
