//===- WeightsObject.h - The section of weights -----------------*- C++ -*-===//

#ifndef INGOT_LIB_OUTPUT_WEIGHTSOBJECT_H
#define INGOT_LIB_OUTPUT_WEIGHTSOBJECT_H

#include "Model.h"

namespace mlir::ingot {

/// Has a linker put the weights of RISC-V code after all else, where their size
/// cannot put anything out of reach. x86 linkers do so unasked.
inline constexpr StringLiteral kWeightsLastScript = R"(
SECTIONS { .rodata.ingot.weights : { *(.rodata.ingot.weights) } } INSERT AFTER .bss;
)";

/// Returns the bytes of the model's weights, each aligned as the code expects.
int64_t countWeightBytes(const Model &model);

/// Writes an ELF object that defines the model's weights symbol without its
/// bytes, and links with the object `code`.
LogicalResult writeWeightsStub(const Model &model, StringRef code,
                               raw_ostream &os);

/// Streams `image`, a library or an object that was linked with the stub, with
/// the weights in their place. Overwrites the headers in `image`.
LogicalResult writeWithWeights(const Model &model, MutableArrayRef<char> image,
                               raw_ostream &os);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_WEIGHTSOBJECT_H
