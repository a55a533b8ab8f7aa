ingot_library(Fuse
  Fuse.cpp
  Grouping.cpp
  NestWriter.cpp
  Sequential.cpp
  SplitConcats.cpp
  LINK IngotNest)
