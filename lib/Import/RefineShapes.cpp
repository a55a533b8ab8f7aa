//===- RefineShapes.cpp - Known sizes become static -----------------------===//

#include "ingot/Analysis/Extent.h"
#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Import/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_REFINESHAPESPASS
#include "ingot/Import/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Returns whether `type` is an index, or a tensor that needs some at run time.
static bool involvesSizes(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  return tensor ? !tensor.hasStaticShape() : type.isIndex();
}

static void propagateCasts(func::FuncOp entry) {
  SmallVector<Operation *> ops;
  bool hasCast = false;
  entry.walk([&](Operation *op) {
    hasCast |= isa<tensor::CastOp>(op);
    if (llvm::any_of(op->getOperandTypes(), involvesSizes) ||
        llvm::any_of(op->getResultTypes(), involvesSizes))
      ops.push_back(op);
  });
  if (!hasCast)
    return;

  MLIRContext *context = entry.getContext();
  RewritePatternSet patterns(context);
  context->getLoadedDialect<linalg::LinalgDialect>()
      ->getCanonicalizationPatterns(patterns);
  context->getLoadedDialect<tensor::TensorDialect>()
      ->getCanonicalizationPatterns(patterns);
  // The patterns of `collapse_shape` together can leave an op that does not
  // verify, and its view sees through a cast anyway.
  for (RegisteredOperationName name : context->getRegisteredOperations())
    if (isa<tensor::TensorDialect>(name.getDialect()) &&
        name.getTypeID() != TypeID::get<tensor::CollapseShapeOp>())
      name.getCanonicalizationPatterns(patterns, context);
  // A cast that stays is still correct, so convergence does not matter.
  (void)applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

/// Returns `tensor` with every size that is known in its type.
static Value refineTensor(OpBuilder &b, Value tensor) {
  auto cast = tensor.getDefiningOp<tensor::CastOp>();
  if (cast &&
      (!cast.getType().hasRank() || tensor::canFoldIntoConsumerOp(cast)))
    tensor = cast.getSource();
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (!type)
    return tensor;
  SmallVector<int64_t> sizes;
  for (const Extent &size : getShape(tensor))
    sizes.push_back(size.getStatic().value_or(ShapedType::kDynamic));
  return b.createOrFold<tensor::CastOp>(tensor.getLoc(), type.clone(sizes),
                                        tensor);
}

static void refineResults(func::FuncOp entry) {
  Operation *terminator = entry.front().getTerminator();
  IRRewriter rewriter(terminator);
  for (OpOperand &result : terminator->getOpOperands()) {
    Operation *producer = result.get().getDefiningOp();
    result.set(refineTensor(rewriter, result.get()));
    if (producer && producer->use_empty() && isa<tensor::CastOp>(producer))
      rewriter.eraseOp(producer);
  }
  entry.setType(rewriter.getFunctionType(entry.getArgumentTypes(),
                                         terminator->getOperandTypes()));
}

static void refineOutputPorts(ModuleOp module, TypeRange results) {
  MLIRContext *context = module.getContext();
  auto attribute = getIngotDialect(context).getInterfaceAttrHelper();
  InterfaceAttr interface = attribute.getAttr(module);
  if (!interface)
    return;
  SmallVector<Attribute> outputs;
  for (auto [port, type] :
       llvm::zip(interface.getOutputs().getAsRange<PortAttr>(), results))
    outputs.push_back(PortAttr::get(
        context, port.getName(),
        port.getType().clone(cast<ShapedType>(type).getShape()), nullptr));
  attribute.setAttr(module, InterfaceAttr::get(context, interface.getInputs(),
                                               ArrayAttr::get(context, outputs),
                                               interface.getDimensions()));
}

namespace {
struct RefineShapes : ingot::impl::RefineShapesPassBase<RefineShapes> {
  void runOnOperation() override {
    auto entry = getOperation().lookupSymbol<func::FuncOp>("main");
    if (!entry || !entry.getBody().hasOneBlock())
      return markAllAnalysesPreserved();
    propagateCasts(entry);
    refineResults(entry);
    for (auto [index, type] : llvm::enumerate(entry.getResultTypes()))
      if (isa<UnrankedTensorType>(type)) {
        emitError(entry.getLoc(), "cannot infer the rank of output ") << index;
        return signalPassFailure();
      }
    refineOutputPorts(getOperation(), entry.getResultTypes());
  }
};
} // namespace
