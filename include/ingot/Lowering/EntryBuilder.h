//===- EntryBuilder.h - The function that a model becomes -------*- C++ -*-===//

#ifndef INGOT_LOWERING_ENTRYBUILDER_H
#define INGOT_LOWERING_ENTRYBUILDER_H

#include "ingot/Lowering/TensorBuilder.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::ingot::lowering {

/// An axis of an input.
struct InputAxis {
  /// Negative if it is dynamic.
  int64_t size = -1;
  /// Dynamic axes of one name are one dimension. The default is INPUT.AXIS.
  std::string name;
};

/// Builds `@main`, with what `ingot-declare-interface` needs to know of its
/// ports. Its body goes between the inputs and the outputs.
class EntryBuilder {
public:
  /// Each of `options` that says `NAME=N` makes that dimension static.
  EntryBuilder(TensorBuilder &b, ModuleOp module,
               ArrayRef<std::string> options);

  Tensor addInput(StringRef name, Type element, ArrayRef<InputAxis> axes,
                  NamedAttrList attributes = {});
  void addOutput(StringRef name, Tensor tensor, NamedAttrList attributes = {});

  /// Returns the outputs from the function.
  void finish();

private:
  TensorBuilder &b;
  func::FuncOp entry;
  llvm::StringMap<Extent> dimensions;
  SmallVector<DictionaryAttr> inputs, outputs;
  SmallVector<Value> results;
};

/// Returns the module that `build` fills, or null after reporting its refusal
/// as an error in the file `path`.
OwningOpRef<ModuleOp>
buildModel(StringRef path, ArrayRef<std::string> options, MLIRContext &context,
           function_ref<void(TensorBuilder &, EntryBuilder &)> build);

} // namespace mlir::ingot::lowering

#endif // INGOT_LOWERING_ENTRYBUILDER_H
