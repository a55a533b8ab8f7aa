ingot_library(GpuCode
  ConvertKernels.cpp
  DeviceCode.cpp
  ExtractKernels.cpp
  QualifyBuffers.cpp
  LINK IngotHost)
