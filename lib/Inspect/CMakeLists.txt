embed_bytes(${CMAKE_CURRENT_SOURCE_DIR}/Page.css Page.css Page.inc)

ingot_library(Inspect
  Arena.cpp
  ArenaPicture.cpp
  Fallback.cpp
  Json.cpp
  LibraryImage.cpp
  LibrarySummary.cpp
  ModelSummary.cpp
  Page.cpp
  Plan.cpp
  Summary.cpp
  Text.cpp
  Page.inc
  LINK IngotEmulator IngotProfile)
target_include_directories(IngotInspect PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
