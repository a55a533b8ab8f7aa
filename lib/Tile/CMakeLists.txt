ingot_library(Tile
  KernelBuilder.cpp
  KernelLoops.cpp
  KernelSignature.cpp
  LowerGenericKernel.cpp
  Tile.cpp
  TileAttention.cpp
  TileContraction.cpp
  TileElementwise.cpp
  TilePass.cpp
  TileRows.cpp
  ViewBufferization.cpp
  LINK IngotNest IngotRaise)
