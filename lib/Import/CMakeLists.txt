ingot_library(Import
  CheckModel.cpp
  DeclareInterface.cpp
  DropSignedness.cpp
  LoadModel.cpp
  Passes.cpp
  RefineShapes.cpp
  SelectEntry.cpp
  Tosa/Combiner.cpp
  Tosa/Contraction.cpp
  Tosa/DataMovement.cpp
  Tosa/Elementwise.cpp
  Tosa/Formulas.cpp
  Tosa/LowerTosa.cpp
  Tosa/Pooling.cpp
  Tosa/Reduction.cpp
  Tosa/Resize.cpp
  Tosa/Sizes.cpp
  Tosa/TosaBuilder.cpp
  Tosa/Upstream.cpp
  Tosa/Window.cpp
  LINK IngotAnalysis IngotNormalize)
set_target_properties(IngotImport PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
