//===- TransposedConvolution.cpp - tosa.transpose_conv2d ------------------===//
//
// Along an axis of stride s, position q * s + p of the result sees only the
// taps p, p + s, ... So each phase p is a convolution of stride 1, and phases
// with equally many taps are the channels of one. Upstream pads the weights to
// make all phases alike, and so turns an infinite input into NaN.
//
//===----------------------------------------------------------------------===//

#include "Combiner.h"
#include "Contraction.h"
#include "Lowerings.h"
#include "Window.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tosa;

namespace {
/// Consecutive phases of one axis that have the same number of taps.
struct Phases {
  int64_t first, count, taps;
};

struct PhasedAxis {
  PhasedAxis(int64_t size, int64_t stride)
      : size(size), stride(stride),
        reach(llvm::divideCeilSigned(size, stride) - 1) {
    if (size % stride != 0)
      groups.push_back({0, size % stride, size / stride + 1});
    groups.push_back({size % stride, stride - size % stride, size / stride});
  }

  int64_t size, stride;
  /// How many more positions each phase has than the input.
  int64_t reach;
  SmallVector<Phases, 2> groups;
};
} // namespace

/// Splits `axis` of `weights` into phases and taps, with the last tap first.
static View selectTaps(View weights, int64_t axis, int64_t stride,
                       const Phases &phases) {
  Extent step = weights.strides[axis];
  weights = weights.slice(axis, phases.first + (phases.taps - 1) * stride,
                          phases.taps, -stride);
  weights.sizes.insert(weights.sizes.begin() + axis, phases.count);
  weights.strides.insert(weights.strides.begin() + axis, step);
  return weights;
}

/// Builds the sums of some phases. Their `shape` is [batch, row, column, row
/// phase, column phase, filter].
static Value buildPhases(TosaBuilder &b, tosa::TransposeConv2DOp op,
                         ArrayRef<Extent> shape, ArrayRef<PhasedAxis> axes,
                         const Phases &rows, const Phases &columns) {
  if (rows.taps == 0 || columns.taps == 0) {
    Combiner sum = Combiner::sum(getElementTypeOrSelf(op.getType()));
    return b.buildMap(shape, sum.type, {},
                      [&](ValueRange) { return b.getConstant(sum.type, 0); });
  }

  View weights = View::of(op.getWeight());
  weights = selectTaps(weights, 2, axes[1].stride, columns);
  weights = selectTaps(weights, 1, axes[0].stride, rows);
  Factor filters{{weights.permute({1, 3, 0, 2, 4, 5}).build(b, b.getLoc()),
                  b.getLoops(6, 3)},
                 op.getWeightZp()};

  int64_t ones[] = {1, 1};
  int64_t padding[] = {rows.taps - 1, axes[0].reach, columns.taps - 1,
                       axes[1].reach};
  Window window{{rows.taps, columns.taps}, ones, ones, padding};
  Factor image{window.read(b, op.getInput(), b.getScalar(op.getInputZp()), 6,
                           b.getAffineDimExpr(8)),
               op.getInputZp()};
  return buildProducts(b, op, shape, 3, image, filters);
}

/// Puts `part` in its place in `whole`, which has the axes [batch, row, row
/// phase, column, column phase, filter].
static Value insertPhases(TosaBuilder &b, Value part, Value whole,
                          const Phases &rows, const Phases &columns) {
  Location loc = b.getLoc();
  part = View::of(part).permute({0, 1, 3, 2, 4, 5}).build(b, loc);
  if (getShape(part) == getShape(whole))
    return part;
  SmallVector<OpFoldResult> start =
      buildExtents(b, loc, {0, 0, rows.first, 0, columns.first, 0});
  return tensor::InsertSliceOp::create(
      b, part, whole, start, buildExtents(b, loc, getShape(part)),
      SmallVector<OpFoldResult>(start.size(), b.getIndexAttr(1)));
}

/// Builds the sums of the whole result, before `out_pad` applies. Each axis is
/// rounded up to a multiple of its stride.
static Value buildUnpadded(TosaBuilder &b, tosa::TransposeConv2DOp op,
                           ArrayRef<PhasedAxis> axes, int64_t filters) {
  Shape input = getShape(op.getInput());
  Extent height = b.sizes.add(input[1], axes[0].reach);
  Extent width = b.sizes.add(input[2], axes[1].reach);
  Value woven = buildEmpty(
      b, b.getLoc(),
      {input[0], height, axes[0].stride, width, axes[1].stride, filters},
      Combiner::sum(getElementTypeOrSelf(op.getType())).type);
  for (const Phases &rows : axes[0].groups)
    for (const Phases &columns : axes[1].groups) {
      Shape shape{input[0], height, width, rows.count, columns.count, filters};
      woven = insertPhases(b, buildPhases(b, op, shape, axes, rows, columns),
                           woven, rows, columns);
    }
  return buildReshape(
      b, b.getLoc(), woven,
      {input[0], height * axes[0].stride, width * axes[1].stride, filters});
}

FailureOr<Value> from_tosa::lower(tosa::TransposeConv2DOp op, TosaBuilder &b) {
  FailureOr<SmallVector<int64_t>> weights = getFilterShape(b, op.getWeight());
  if (failed(weights) ||
      failed(b.sizes.unify(Extent::of(op.getInput(), 3), weights->back(),
                           "the channels of the input and of the weights")))
    return failure();
  PhasedAxis axes[] = {{(*weights)[1], op.getStride()[0]},
                       {(*weights)[2], op.getStride()[1]}};
  Value sums = buildUnpadded(b, op, axes, weights->front());

  // A negative amount crops. Padding first lets it crop past the sums.
  SmallVector<int64_t> padding{0, 0};
  SmallVector<int64_t> crops;
  for (auto [i, axis] : llvm::enumerate(axes)) {
    int64_t rounding = (axis.reach + 1) * axis.stride - axis.size;
    for (int64_t amount :
         {op.getOutPad()[2 * i], op.getOutPad()[2 * i + 1] - rounding}) {
      padding.push_back(std::max<int64_t>(amount, 0));
      crops.push_back(std::max<int64_t>(-amount, 0));
    }
  }
  padding.append({0, 0});
  View view = View::of(
      b.buildPad(sums, padding, b.getConstant(getElementTypeOrSelf(sums), 0)));
  for (int64_t i : {0, 1}) {
    int64_t cropped = crops[2 * i] + crops[2 * i + 1];
    if (failed(b.sizes.requireAtLeast(view.sizes[i + 1], cropped,
                                      "the size that out_pad crops")))
      return failure();
    view = view.slice(i + 1, crops[2 * i],
                      b.sizes.add(view.sizes[i + 1], -cropped));
  }
  return buildBias(b, view.build(b, b.getLoc()), op.getBias(),
                   getElementTypeOrSelf(op.getType()));
}
