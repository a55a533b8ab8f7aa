ingot_library(Schedule
  Legality.cpp
  PackWeights.cpp
  RegisterTile.cpp
  Schedule.cpp
  ScheduleAttention.cpp
  ScheduleBatch.cpp
  ScheduleReduction.cpp
  ScheduleStreaming.cpp
  LINK IngotNest IngotTarget)
