//===- Processor.h - What this processor can run ----------------*- C++ -*-===//

#ifndef INGOT_RUNTIME_PROCESSOR_H
#define INGOT_RUNTIME_PROCESSOR_H

#include <string>

namespace mlir::ingot::runtime {

/// Returns those of a descriptor's `features` that this processor lacks, for
/// people to read, or an empty string.
std::string findMissingFeatures(const std::string &features);

} // namespace mlir::ingot::runtime

#endif // INGOT_RUNTIME_PROCESSOR_H
