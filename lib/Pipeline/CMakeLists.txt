ingot_library(Pipeline
  ForkLevels.cpp
  Pipeline.cpp
  RecordStage.cpp
  Registration.cpp
  LINK IngotImport IngotNormalize IngotRaise IngotBatch IngotFuse IngotSplit
       IngotSchedule IngotOutline IngotTile IngotGpuTile IngotVectorize IngotMath
       IngotHost IngotGpuCode)
