ingot_library(Schedule
  Legality.cpp
  PackWeights.cpp
  RegisterTile.cpp
  ScalableTile.cpp
  Schedule.cpp
  ScheduleAttention.cpp
  ScheduleBatch.cpp
  ScheduleReduction.cpp
  ScheduleStreaming.cpp
  VectorDemand.cpp
  LINK IngotNest IngotTarget)
