ingot_library(Batch
  Batch.cpp
  BatchWriter.cpp
  Cases.cpp
  Coverage.cpp
  Job.cpp
  Pieces.cpp
  Sheet.cpp
  SmallOps.cpp
  Storage.cpp
  Trace.cpp
  LINK IngotNest)
