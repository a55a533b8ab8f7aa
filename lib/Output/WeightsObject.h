//===- WeightsObject.h - An object file of weights alone --------*- C++ -*-===//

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

/// Streams an ELF object that defines the model's weights symbol, and links
/// with the object `code`. LLVM would
/// take seconds, and several copies, to do the same for a global.
LogicalResult writeWeightsObject(const Model &model, StringRef code,
                                 raw_ostream &os);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_WEIGHTSOBJECT_H
