ingot_library(GpuTile
  GpuTilePass.cpp
  LINK IngotTile)
