ingot_library(GpuTile
  BlockBuilder.cpp
  BlockFormulas.cpp
  BlockMemory.cpp
  GpuTilePass.cpp
  Index.cpp
  ResultGrid.cpp
  TileGpuAssembly.cpp
  TileGpuBatch.cpp
  TileGpuElementwise.cpp
  TileGpuWindow.cpp
  LINK IngotTile)
