ingot_library(Fuse
  Fuse.cpp
  Grouping.cpp
  NestWriter.cpp
  LINK IngotNest)
