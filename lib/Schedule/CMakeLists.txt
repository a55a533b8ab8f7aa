ingot_library(Schedule
  Gpu/BlockTile.cpp
  Gpu/GpuAttention.cpp
  Gpu/GpuReduction.cpp
  Gpu/GpuRows.cpp
  Gpu/GpuStreaming.cpp
  Legality.cpp
  PackWeights.cpp
  RegisterTile.cpp
  ScalableTile.cpp
  Schedule.cpp
  ScheduleAttention.cpp
  ScheduleBatch.cpp
  ScheduleReduction.cpp
  ScheduleStreaming.cpp
  TiedWeights.cpp
  VectorDemand.cpp
  LINK IngotNest IngotNormalize IngotTarget)
