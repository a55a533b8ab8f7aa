ingot_library(Schedule
  PackWeights.cpp
  RegisterTile.cpp
  Schedule.cpp
  ScheduleAttention.cpp
  ScheduleReduction.cpp
  ScheduleStreaming.cpp
  LINK IngotNest IngotTarget)
