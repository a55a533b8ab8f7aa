ingot_library(Fuse
  Fuse.cpp
  Grouping.cpp
  NestWriter.cpp
  SplitConcats.cpp
  LINK IngotNest)
