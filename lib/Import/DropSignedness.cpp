//===- DropSignedness.cpp - Signless integers throughout ------------------===//

#include "ingot/Import/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_DROPSIGNEDNESSPASS
#include "ingot/Import/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;

static bool holdsUnsigned(Value value) {
  Type element = getElementTypeOrSelf(value);
  if (auto quantized = dyn_cast<quant::QuantizedType>(element))
    return !quantized.isSigned();
  return element.isUnsignedInteger();
}

static Type getSignless(Type type) {
  if (auto tensor = dyn_cast<TensorType>(type))
    return tensor.clone(getSignless(tensor.getElementType()));
  if (auto quantized = dyn_cast<quant::QuantizedType>(type))
    return getSignless(quantized.getStorageType());
  if (auto integer = dyn_cast<IntegerType>(type))
    return IntegerType::get(type.getContext(), integer.getWidth());
  return type;
}

/// Returns the same bits as `attribute`, with a signless type.
static TypedAttr getSignless(TypedAttr attribute) {
  Type type = getSignless(attribute.getType());
  if (type == attribute.getType())
    return attribute;
  if (auto integer = dyn_cast<IntegerAttr>(attribute))
    return IntegerAttr::get(type, integer.getValue());
  if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(attribute))
    return DenseElementsAttr::getFromRawBuffer(cast<ShapedType>(type),
                                               dense.getRawData());
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute))
    return DenseResourceElementsAttr::get(cast<ShapedType>(type),
                                          resource.getRawHandle());
  return attribute;
}

/// Splits an unsigned clamp into a maximum and a minimum. Its verifier would
/// take signless bounds for signed ones, and find them out of order.
static void splitUnsignedClamp(tosa::ClampOp clamp) {
  if (!holdsUnsigned(clamp.getInput()))
    return;
  ImplicitLocOpBuilder b(clamp.getLoc(), clamp);
  TensorType input = clamp.getInput().getType();
  SmallVector<int64_t> ones(input.hasRank() ? input.getRank() : 0, 1);
  auto buildBound = [&](Attribute bound) -> Value {
    TypedAttr scalar = getSignless(cast<TypedAttr>(bound));
    auto type = RankedTensorType::get(ones, scalar.getType());
    return tosa::ConstOp::create(b, type, DenseElementsAttr::get(type, scalar));
  };
  Value raised = tosa::MaximumOp::create(b, input, clamp.getInput(),
                                         buildBound(clamp.getMinVal()));
  Value lowered = tosa::MinimumOp::create(b, clamp.getType(), raised,
                                          buildBound(clamp.getMaxVal()));
  clamp.replaceAllUsesWith(lowered);
  clamp.erase();
}

/// Keeps in attributes what the types of `op` are about to lose.
static void recordSignedness(Operation *op) {
  if (!isa_and_present<tosa::TosaDialect>(op->getDialect()) ||
      isa<tosa::RescaleOp>(op) || op->getNumOperands() == 0 ||
      op->getNumResults() == 0)
    return;
  auto yes = BoolAttr::get(op->getContext(), true);
  if (holdsUnsigned(op->getOperand(0)))
    op->setAttr("input_unsigned", yes);
  if (isa<tosa::CastOp>(op) && holdsUnsigned(op->getResult(0)))
    op->setAttr("output_unsigned", yes);
}

static void makeSignless(Operation *op) {
  auto retype = [](ValueRange values) {
    for (Value value : values)
      value.setType(getSignless(value.getType()));
  };
  retype(op->getResults());
  for (Region &region : op->getRegions())
    for (Block &block : region)
      retype(block.getArguments());

  if (isa<tosa::ConstOp, tosa::ClampOp>(op))
    for (NamedAttribute attribute : op->getAttrDictionary())
      if (auto typed = dyn_cast<TypedAttr>(attribute.getValue()))
        op->setAttr(attribute.getName(), getSignless(typed));
  if (isa<quant::StorageCastOp>(op)) {
    op->replaceAllUsesWith(op->getOperands());
    op->erase();
  }
}

/// A constant or a clamp may have signedness in its attributes alone.
static bool hasSignedness(func::FuncOp function) {
  auto isSignless = [](Type type) {
    Type element = getElementTypeOrSelf(type);
    return getSignless(element) == element;
  };
  return function
      .walk([&](Block *block) {
        return WalkResult(
            success(llvm::all_of(block->getArgumentTypes(), isSignless) &&
                    llvm::all_of(*block, [&](Operation &op) {
                      return llvm::all_of(op.getResultTypes(), isSignless) &&
                             !isa<tosa::ConstOp, tosa::ClampOp>(op);
                    })));
      })
      .wasInterrupted();
}

namespace {
struct DropSignedness : ingot::impl::DropSignednessPassBase<DropSignedness> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    // Saying that nothing changed saves verifying a large model once more.
    if (!hasSignedness(function))
      return markAllAnalysesPreserved();
    function.walk(splitUnsignedClamp);
    function.walk(recordSignedness);
    function.walk(makeSignless);
    auto convert = [](TypeRange types) {
      return llvm::map_to_vector(types, [](Type t) { return getSignless(t); });
    };
    function.setType(FunctionType::get(&getContext(),
                                       convert(function.getArgumentTypes()),
                                       convert(function.getResultTypes())));
  }
};
} // namespace
