ingot_library(Batch
  Batch.cpp
  Batcher.cpp
  BatchWriter.cpp
  Cases.cpp
  Coverage.cpp
  ForwardSlices.cpp
  Job.cpp
  Pieces.cpp
  Sheet.cpp
  SmallOps.cpp
  Storage.cpp
  Trace.cpp
  LINK IngotNest)
