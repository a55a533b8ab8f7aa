//===- GenericBuilder.cpp - What importers build ops from -----------------===//

#include "ingot/Lowering/GenericBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::lowering;

SmallVector<AffineExpr> GenericBuilder::getLoops(size_t count, size_t first) {
  return llvm::map_to_vector(llvm::seq(first, first + count), [&](size_t loop) {
    return getAffineDimExpr(loop);
  });
}

Access GenericBuilder::broadcast(Value tensor, ArrayRef<Extent> shape,
                                 ArrayRef<AffineExpr> loops) {
  View view = View::of(tensor);
  SmallVector<AffineExpr> indices(loops);
  for (int64_t axis : llvm::seq(view.getRank())) {
    Extent step = sizes.getBroadcastStep(view.sizes[axis], shape[axis]);
    if (step == 0)
      indices[axis] = getAffineConstantExpr(0);
    else
      view = view.slice(axis, 0, shape[axis], step);
  }
  return {view == View::of(tensor) ? tensor : view.build(*this, getLoc()),
          indices};
}

Value GenericBuilder::buildGeneric(Value destination, size_t reductions,
                                   ArrayRef<Access> inputs, Body body) {
  size_t rank = cast<RankedTensorType>(destination.getType()).getRank();
  SmallVector<utils::IteratorType> iterators(rank,
                                             utils::IteratorType::parallel);
  iterators.append(reductions, utils::IteratorType::reduction);

  SmallVector<Value> tensors;
  SmallVector<AffineMap> maps;
  for (const Access &input : inputs) {
    tensors.push_back(input.tensor);
    maps.push_back(AffineMap::get(iterators.size(), 0, input.indices, context));
  }
  maps.push_back(AffineMap::get(iterators.size(), 0, getLoops(rank), context));

  // The body is built once the op is in place, so that it can put ops before
  // the op, and can throw without passing through MLIR.
  auto generic = linalg::GenericOp::create(
      *this, destination.getType(), tensors, destination, maps, iterators,
      [](OpBuilder &, Location, ValueRange) {});
  InsertionGuard guard(*this);
  setInsertionPointToEnd(generic.getBody());
  ValueRange elements = generic.getBody()->getArguments();
  linalg::YieldOp::create(*this,
                          body(elements.drop_back(reductions == 0 ? 1 : 0)));
  return generic.getResult(0);
}

Value GenericBuilder::buildMap(ArrayRef<Extent> shape, Type element,
                               ArrayRef<Access> inputs, Body body) {
  return buildGeneric(buildEmpty(*this, getLoc(), shape, element), 0, inputs,
                      body);
}

Value GenericBuilder::buildReduction(ArrayRef<Extent> shape, size_t reductions,
                                     TypedAttr identity,
                                     ArrayRef<Access> inputs, Body body) {
  Value seed = arith::ConstantOp::create(*this, identity);
  Value empty = buildEmpty(*this, getLoc(), shape, identity.getType());
  Value filled = linalg::FillOp::create(*this, seed, empty).getResult(0);
  return buildGeneric(filled, reductions, inputs, body);
}

Value GenericBuilder::buildPad(Value tensor, ArrayRef<int64_t> padding,
                               Value scalar) {
  return buildDynamicPad(tensor, llvm::to_vector_of<Extent>(padding), scalar);
}

Value GenericBuilder::buildDynamicPad(Value tensor, ArrayRef<Extent> padding,
                                      Value scalar) {
  if (llvm::all_of(padding, [](const Extent &amount) { return amount == 0; }))
    return tensor;
  SmallVector<OpFoldResult> low;
  SmallVector<OpFoldResult> high;
  for (auto [index, amount] : llvm::enumerate(padding))
    (index % 2 == 0 ? low : high).push_back(amount.build(*this, getLoc()));
  return tensor::PadOp::create(*this, Type(), tensor, low, high, scalar);
}
