//===- Fallback.cpp - Why a kernel is generic -----------------------------===//

#include "Fallback.h"

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Nest/Nest.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::ingot;

static std::string explainGeneric(linalg::GenericOp op) {
  bool reduces = op.getNumReductionLoops() != 0;
  if (reduces && op.getNumResults() > 1)
    return "It is one reduction with several results, such as a maximum and "
           "its position.";
  for (OpOperand &init : op.getDpsInitsMutable())
    if (!op.getMatchingIndexingMap(&init).isProjectedPermutation())
      return "It writes its result at computed positions.";
  for (OpOperand *input : op.getDpsInputOperands())
    if (op.payloadUsesValueFromOperand(input) && !View::ofOperand(op, *input))
      return "It reads an operand at positions that strides cannot say.";
  for (Operation &scalar : op.getBody()->without_terminator())
    if (!isa<arith::ConstantOp, linalg::IndexOp, CheckedIndexOp,
             tensor::ExtractOp>(scalar) &&
        !OpTrait::hasElementwiseMappableTraits(&scalar))
      return llvm::formatv(
          "Its code for one element has {0}, which has no vector form.",
          scalar.getName());
  if (!op.getBody()->getOps<tensor::ExtractOp>().empty())
    return "It gathers from a tensor that is not one dense run.";
  return reduces ? "It is a reduction that does not start from one constant."
                 : "It writes only a part of its result, or an element twice.";
}

static std::string explainOp(Operation *op) {
  if (isa<LoopLikeOpInterface>(op))
    return "It is a loop in which each step may depend on the one before, as "
           "in a scatter, a sort or a running sum.";
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  for (Type type : types) {
    if (isa<VectorType>(type))
      return "It is the model's own vector code, which is kept as written.";
    if (isa<TensorType>(type) && !hasVectorizableElements(type))
      return llvm::formatv("No tuned kernel takes elements of {0}.",
                           getElementTypeOrSelf(type));
  }
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    return explainGeneric(generic);
  return llvm::formatv("No tuned kernel takes this {0}.", op->getName());
}

std::string inspect::explainFallback(Block &body) {
  if (Nest::ofKernel(body))
    return "No schedule for this target takes its loops, as with a reduction "
           "that must keep its order.";
  for (Operation &op : body.without_terminator())
    if (llvm::any_of(op.getResultTypes(), llvm::IsaPred<ShapedType>) &&
        !isa<ViewOp, WeightOp, tensor::EmptyOp, linalg::FillOp>(op) &&
        !Nest::of(&op))
      return explainOp(&op);
  return "Its ops do not form one nest of loops.";
}
