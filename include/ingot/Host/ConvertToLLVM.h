//===- ConvertToLLVM.h - What host and device both convert ------*- C++ -*-===//

#ifndef INGOT_HOST_CONVERTTOLLVM_H
#define INGOT_HOST_CONVERTTOLLVM_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::ingot {

/// Converts the body of `module` to the LLVM dialect and its dialects of
/// intrinsics, with upstream's patterns beside `patterns`. Reports any op that
/// remains.
LogicalResult convertToLLVM(Operation *module, LLVMTypeConverter &converter,
                            RewritePatternSet patterns);

} // namespace mlir::ingot

#endif // INGOT_HOST_CONVERTTOLLVM_H
