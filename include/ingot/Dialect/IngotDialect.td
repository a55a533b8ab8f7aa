//===- IngotDialect.td - The ingot dialect -----------------*- tablegen -*-===//

#ifndef INGOT_DIALECT_INGOTDIALECT_TD
#define INGOT_DIALECT_INGOTDIALECT_TD

include "mlir/IR/DialectBase.td"

def Ingot_Dialect : Dialect {
  let name = "ingot";
  let cppNamespace = "::mlir::ingot";
  let summary = "What a model needs between import and code that linalg lacks";
  let description = [{
    Ingot keeps a model in `linalg` for as long as it can. This dialect adds
    the rest: rows that take several passes, attention, strided views, weights
    that no folder copies, and the units of fusion and of dispatch.
  }];
  let useDefaultAttributePrinterParser = 1;

  let discardableAttrs = (ins
    // On the module.
    "::mlir::ingot::InterfaceAttr":$interface,
    "::mlir::StringAttr":$stage,
    "::mlir::StringAttr":$target,
    "::mlir::ArrayAttr":$weights,
    "::mlir::DictionaryAttr":$statistics,
    // On the function of a kernel.
    "::mlir::ingot::ScheduleAttr":$kernel,
    // On an `scf.forall` of a kernel: roughly what one iteration costs.
    "::mlir::IntegerAttr":$cycles,
    // On a `linalg.generic` of register-tile size.
    "::mlir::ingot::VectorAttr":$vector,
    // On a `math.exp` whose operand is never above zero, and whose result may
    // be flushed to zero where it would be subnormal.
    "::mlir::UnitAttr":$nonpositive,
    // On the `arith.mulf` of a convolution that must be summed term by term.
    "::mlir::UnitAttr":$direct
  );

  let extraClassDeclaration = [{
    /// The files that `#ingot.file_bytes` attributes refer to.
    WeightFiles &getWeightFiles() { return weightFiles; }

  private:
    void registerAttributes();

    WeightFiles weightFiles;

  public:
  }];
}

#endif // INGOT_DIALECT_INGOTDIALECT_TD
