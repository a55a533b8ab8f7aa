//===- Contraction.cpp - Matrix products, convolutions --------------------===//

#include "Contraction.h"

#include "Combiner.h"
#include "Lowerings.h"
#include "Window.h"
#include "ingot/Dialect/IngotDialect.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;

Value from_tosa::buildProducts(TosaBuilder &b, Operation *op,
                               ArrayRef<Extent> shape, size_t reductions,
                               const Factor &lhs, const Factor &rhs) {
  Combiner sum = Combiner::sum(getElementTypeOrSelf(op->getResult(0)));
  // The specification allows fast transforms unless the error bound is local.
  auto isLocal = op->getAttrOfType<BoolAttr>("local_bound");
  return b.buildReduction(
      shape, reductions, sum.getIdentity(b), {lhs.access, rhs.access},
      [&](ValueRange x) {
        Value left = b.widen(x[0], sum.type, lhs.zeroPoint);
        Value right = b.widen(x[1], sum.type, rhs.zeroPoint);
        Value product = Combiner::product(sum.type).build(b, left, right);
        if (auto multiply = product.getDefiningOp<arith::MulFOp>();
            multiply && isLocal && isLocal.getValue())
          getIngotDialect(b.getContext())
              .getDirectAttrHelper()
              .setAttr(multiply, b.getUnitAttr());
        return sum.build(b, x[2], product);
      });
}

FailureOr<Value> from_tosa::lower(tosa::MatMulOp op, TosaBuilder &b) {
  Shape left = getShape(op.getA());
  Shape right = getShape(op.getB());
  FailureOr<Extent> batches =
      b.sizes.broadcast(left[0], right[0], "the operands' batch sizes");
  if (failed(batches) ||
      failed(b.sizes.unify(left[2], right[1],
                           "the columns of A and the rows of B")))
    return failure();

  AffineExpr batch, row, column, inner;
  bindDims(b.getContext(), batch, row, column, inner);
  left[0] = right[0] = *batches;
  Factor lhs{b.broadcast(op.getA(), left, {batch, row, inner}), op.getAZp()};
  Factor rhs{b.broadcast(op.getB(), right, {batch, inner, column}),
             op.getBZp()};
  Value sums = buildProducts(b, op, {*batches, left[1], right[2]}, 1, lhs, rhs);
  return b.convertTensor(sums, getElementTypeOrSelf(op.getType()));
}

FailureOr<Value> from_tosa::buildBias(TosaBuilder &b, Value sums, Value bias,
                                      Type element) {
  if (isZeroTensor(bias))
    return b.convertTensor(sums, element);
  Shape shape = getShape(sums);
  FailureOr<Extent> channels =
      b.sizes.broadcast(shape.back(), Extent::of(bias, 0),
                        "the numbers of filters and of biases");
  if (failed(channels) ||
      failed(b.sizes.unify(shape.back(), *channels,
                           "the numbers of filters and of biases")))
    return failure();

  SmallVector<AffineExpr> loops = b.getLoops(shape.size());
  Combiner sum = Combiner::sum(element);
  return b.buildMap(
      shape, element,
      {Access{sums, loops}, b.broadcast(bias, shape.back(), loops.back())},
      [&](ValueRange x) {
        return b.convert(sum.build(b, x[0], b.convert(x[1], sum.type)),
                         element);
      });
}

FailureOr<SmallVector<int64_t>> from_tosa::getFilterShape(TosaBuilder &b,
                                                          Value filters) {
  SmallVector<int64_t> sizes;
  for (const Extent &size : getShape(filters)) {
    if (size.getStatic().value_or(0) == 0)
      return b.refuse() << "expected weights of a static shape that is not "
                           "empty, found "
                        << filters.getType();
    sizes.push_back(size.getFactor());
  }
  return sizes;
}

/// Builds a convolution whose result has the axes `channels` in place of its
/// channel axis. Its loops are those axes, then the window's, then any others.
template <typename ConvOp>
static FailureOr<Value>
buildConvolution(TosaBuilder &b, ConvOp op, ArrayRef<int64_t> windowSizes,
                 ArrayRef<Extent> channels, size_t reductions,
                 AffineExpr inputChannel, ArrayRef<AffineExpr> filterIndices) {
  Window window{llvm::to_vector(windowSizes), op.getStride(), op.getDilation(),
                op.getPad()};
  FailureOr<Shape> positions = window.getPositions(b, op.getInput());
  if (failed(positions))
    return failure();
  Shape shape = *positions;
  llvm::append_range(shape, channels);

  Factor image{window.read(b, op.getInput(), b.getScalar(op.getInputZp()),
                           shape.size(), inputChannel),
               op.getInputZp()};
  Factor filters{{op.getWeight(), llvm::to_vector(filterIndices)},
                 op.getWeightZp()};
  Value sums = buildProducts(b, op, shape, reductions, image, filters);
  positions->push_back(product(channels));
  return buildBias(b, buildReshape(b, b.getLoc(), sums, *positions),
                   op.getBias(), getElementTypeOrSelf(op.getType()));
}

/// Lowers a convolution whose weights are `[filter, window..., channel]`. If
/// they have fewer channels than the input, it is grouped.
template <typename ConvOp>
static FailureOr<Value> lowerConvolution(ConvOp op, TosaBuilder &b) {
  FailureOr<SmallVector<int64_t>> weights = getFilterShape(b, op.getWeight());
  if (failed(weights))
    return failure();
  int64_t filters = weights->front();
  int64_t depth = weights->back();
  ArrayRef<int64_t> window = ArrayRef(*weights).drop_front().drop_back();

  Extent inputChannels = getShape(op.getInput()).back();
  int64_t groups =
      std::max<int64_t>(inputChannels.getStatic().value_or(depth) / depth, 1);
  if (failed(b.sizes.unify(inputChannels, groups * depth,
                           "the channels of the input and of the weights")))
    return failure();
  if (filters % groups != 0)
    return b.refuse() << "cannot share " << filters << " filters between "
                      << groups << " groups";

  Shape channels{filters};
  if (groups > 1)
    channels = {groups, filters / groups};
  size_t parallel = 1 + window.size() + channels.size();
  SmallVector<AffineExpr> indices = b.getLoops(weights->size(), parallel - 1);
  AffineExpr inputChannel = indices.back();
  if (groups > 1) {
    AffineExpr group = b.getAffineDimExpr(parallel - 2);
    indices.front() = group * (filters / groups) + indices.front();
    inputChannel = group * depth + inputChannel;
  }
  return buildConvolution(b, op, window, channels, window.size() + 1,
                          inputChannel, indices);
}

FailureOr<Value> from_tosa::lower(tosa::Conv2DOp op, TosaBuilder &b) {
  return lowerConvolution(op, b);
}

FailureOr<Value> from_tosa::lower(tosa::Conv3DOp op, TosaBuilder &b) {
  return lowerConvolution(op, b);
}

FailureOr<Value> from_tosa::lower(tosa::DepthwiseConv2DOp op, TosaBuilder &b) {
  FailureOr<SmallVector<int64_t>> weights = getFilterShape(b, op.getWeight());
  if (failed(weights) ||
      failed(b.sizes.unify(Extent::of(op.getInput(), 3), (*weights)[2],
                           "the channels of the input and of the weights")))
    return failure();

  Shape channels{(*weights)[2]};
  AffineExpr channel = b.getAffineDimExpr(3);
  AffineExpr copy = b.getAffineConstantExpr(0);
  if (int64_t multiplier = weights->back(); multiplier > 1) {
    channels.push_back(multiplier);
    copy = b.getAffineDimExpr(4);
  }
  SmallVector<AffineExpr> indices = b.getLoops(2, 3 + channels.size());
  indices.append({channel, copy});
  return buildConvolution(b, op, ArrayRef(*weights).take_front(2), channels, 2,
                          channel, indices);
}
