//===- WidenIntegers.cpp - i4 and i48 in the types that store them --------===//

#include "ingot/Dialect/Weights.h"
#include "ingot/Import/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_WIDENINTEGERSPASS
#include "ingot/Import/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;

/// Returns `type` with its integers as wide as their storage.
static Type getStoredType(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  if (!tensor || !tensor.getElementType().isSignlessInteger() ||
      tensor.getElementType().isInteger(1))
    return type;
  return tensor.clone(IntegerType::get(
      type.getContext(), 8 * ingot::getElementBytes(tensor.getElementType())));
}

/// Returns whether wider types change no result that TOSA defines for `op`: it
/// only moves elements, or leaves an overflow unpredictable.
static bool ignoresWidth(Operation *op) {
  if (auto flag = op->getAttrOfType<BoolAttr>("input_unsigned");
      flag && flag.getValue())
    return false;
  if (auto rescale = dyn_cast<tosa::RescaleOp>(op))
    return getStoredType(rescale.getType()) == rescale.getType();
  if (auto constant = dyn_cast<tosa::ConstOp>(op))
    return isa<DenseIntElementsAttr>(constant.getValues());
  return isa<func::ReturnOp, tosa::AddOp, tosa::ConcatOp, tosa::Conv2DOp,
             tosa::Conv3DOp, tosa::DepthwiseConv2DOp, tosa::IdentityOp,
             tosa::MatMulOp, tosa::PadOp, tosa::ReshapeOp, tosa::ResizeOp,
             tosa::ReverseOp, tosa::SliceOp, tosa::SubOp, tosa::TileOp,
             tosa::TransposeConv2DOp, tosa::TransposeOp>(op);
}

namespace {
struct WidenIntegers : ingot::impl::WidenIntegersPassBase<WidenIntegers> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!function.getBody().hasOneBlock())
      return;
    SetVector<Operation *> narrowings;
    OpBuilder b(&getContext());
    bool widensUse = false;
    // The users see the old type, until each of them is widened in turn.
    auto widenDefinition = [&](Value value) {
      Type narrow = value.getType();
      if (getStoredType(narrow) == narrow)
        return;
      value.setType(getStoredType(narrow));
      b.setInsertionPointAfterValue(value);
      auto cast = tosa::CastOp::create(b, value.getLoc(), narrow, value);
      value.replaceAllUsesExcept(cast, cast);
      narrowings.insert(cast);
    };
    auto widenUse = [&](OpOperand &use) {
      Value value = use.get();
      Type wide = getStoredType(value.getType());
      widensUse |= wide != value.getType();
      b.setInsertionPoint(use.getOwner());
      if (narrowings.contains(value.getDefiningOp()))
        use.set(value.getDefiningOp()->getOperand(0));
      else if (wide != value.getType())
        use.set(tosa::CastOp::create(b, value.getLoc(), wide, value));
    };

    llvm::for_each(function.getArguments(), widenDefinition);
    function.walk([&](Operation *op) {
      if (!ignoresWidth(op))
        return;
      llvm::for_each(op->getOpOperands(), widenUse);
      llvm::for_each(op->getResults(), widenDefinition);
      if (auto constant = dyn_cast<tosa::ConstOp>(op))
        widenValues(constant);
    });
    if (narrowings.empty() && !widensUse)
      return markAllAnalysesPreserved();
    for (Operation *cast : narrowings)
      if (cast->use_empty())
        cast->erase();
    function.setType(
        b.getFunctionType(function.front().getArgumentTypes(),
                          function.front().getTerminator()->getOperandTypes()));
  }

  static void widenValues(tosa::ConstOp constant) {
    auto values = cast<DenseIntElementsAttr>(constant.getValues());
    Type element = constant.getType().getElementType();
    if (values.getElementType() != element)
      constant.setValuesAttr(values.mapValues(element, [&](const APInt &value) {
        return value.sext(element.getIntOrFloatBitWidth());
      }));
  }
};
} // namespace
