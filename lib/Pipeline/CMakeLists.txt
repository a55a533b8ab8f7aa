ingot_library(Pipeline
  Pipeline.cpp
  RecordStage.cpp
  Registration.cpp
  LINK IngotImport IngotNormalize IngotRaise IngotFuse IngotSchedule
       IngotOutline IngotTile IngotVectorize IngotMath IngotHost)
