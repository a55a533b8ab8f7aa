//===- RISCV.h - Targets from RISC-V's ISA strings --------------*- C++ -*-===//

#ifndef INGOT_LIB_TARGET_RISCV_H
#define INGOT_LIB_TARGET_RISCV_H

#include "ingot/Target/Target.h"

namespace mlir::ingot {

/// Returns the RISC-V target that `choice` describes. As with a toolchain's
/// compiler, `march` decides between 32 and 64 bits, whatever the name says.
llvm::Expected<Target> chooseRISCV(const TargetChoice &choice);

} // namespace mlir::ingot

#endif // INGOT_LIB_TARGET_RISCV_H
