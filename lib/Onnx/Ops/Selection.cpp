//===- Selection.cpp - Results whose size depends on data -----------------===//

#include "../Node.h"
#include "ingot/Lowering/Loops.h"
#include "ingot/Lowering/Sequential.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

/// Returns the intersection over the union of two boxes of one batch.
static Scalar measureOverlap(TensorBuilder &b, Tensor boxes, bool isCentered,
                             Scalar batch, Scalar first, Scalar second) {
  auto getSide = [&](Scalar box, int64_t axis) {
    Scalar one = b.read(boxes, {batch, box, b.getIndex(axis)});
    Scalar other = b.read(boxes, {batch, box, b.getIndex(axis + 2)});
    return isCentered ? std::pair(one - other / 2, one + other / 2)
                      : std::pair(minimum(one, other), maximum(one, other));
  };
  Scalar shared = 1;
  Scalar firstArea = 1;
  Scalar secondArea = 1;
  for (int64_t axis : {0, 1}) {
    auto [firstLow, firstHigh] = getSide(first, axis);
    auto [secondLow, secondHigh] = getSide(second, axis);
    shared = shared * maximum(minimum(firstHigh, secondHigh) -
                                  maximum(firstLow, secondLow),
                              0);
    firstArea = firstArea * (firstHigh - firstLow);
    secondArea = secondArea * (secondHigh - secondLow);
  }
  return select(shared > 0, shared / (firstArea + secondArea - shared), 0);
}

namespace mlir::ingot::from_onnx {

void lowerNonZero(Node &node, TensorBuilder &b) {
  node.set(listNonZero(b, node.input(0)));
}

void lowerCompress(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  if (!node.find("axis"))
    x = b.reshape(x, product(x.getShape()));
  node.set(b.gather(x, findNonZero(b, node.input(1)), node.getAxis(x, 0)));
}

/// Takes two passes over the boxes for each one that it selects.
void lowerNonMaxSuppression(Node &node, TensorBuilder &b) {
  Tensor scores = node.input(1);
  require(scores.getRank() == 3, "expected scores of rank 3");
  Shape shape = scores.getShape();
  Tensor boxes = b.expect(node.input(0), {shape[0], shape[2], 4}, "the boxes");
  Scalar count = b.getIndex(shape[2]);
  shape[2] = b.sizes.max(
      b.sizes.min(node.optional(2) ? node.getSize(2) : 0, shape[2]), 0);
  auto getThreshold = [&](size_t index, double fallback) {
    return node.optional(index) ? b.reshape(node.input(index), {})
                                : b.fill({}, scores.element, fallback);
  };
  Tensor allowed = getThreshold(3, 0);
  Tensor alive = b.map(
      b.getI1Type(), {scores, getThreshold(4, -kInfinity)},
      [&](Scalars e) { return node.optional(4) ? e[0] > e[1] : e[0] >= e[1]; });
  // Each entry is one more than the index of a box, or zero once none is left.
  Tensor chosen = b.fill(shape, b.getI64Type(), 0);

  auto chooseNext = [&](Scalars at, ValueRange carried) -> Values {
    auto findBest = [&](Scalars box, ValueRange found) -> Values {
      Scalar best(b, found[0], b.getIndexType());
      Scalar isBetter =
          (best < 0) | (b.read(scores, {at[0], at[1], box[0]}) >
                        b.read(scores, {at[0], at[1], maximum(best, 0)}));
      Scalar isAlive =
          b.read({carried[0], alive.element}, {at[0], at[1], box[0]});
      return {select(isAlive & isBetter, box[0], best).getValue()};
    };
    Scalar previous = b.read({carried[1], chosen.element},
                             {at[0], at[1], maximum(at[2] - 1, 0)});
    Scalar searched = select(isEqual(at[2], 0) | (previous > 0), count, 0);
    Scalar best(
        b,
        buildScalarLoops(b, searched, b.getIndex(-1).getValue(), findBest)[0],
        b.getIndexType());
    auto suppress = [&](Scalars box, ValueRange flags) -> Values {
      SmallVector<Scalar> here{at[0], at[1], box[0]};
      Scalar overlap = measureOverlap(
          b, boxes, node.getFlag("center_point_box"), at[0], best, box[0]);
      Scalar stays = ~isEqual(box[0], best) & ~(overlap > b.read(allowed, {}));
      return {buildWrite(b, flags[0], here,
                         b.read({flags[0], alive.element}, here) & stays)};
    };
    Value survivors = buildScalarLoops(b, select(best < 0, 0, count),
                                       carried[0], suppress)[0];
    return {survivors,
            buildWrite(b, carried[1], at, (best + 1).to(chosen.element))};
  };
  Values results = buildScalarLoops(b, getIndices(b, shape),
                                    {alive.value, chosen.value}, chooseNext);
  chosen = b.reshape(viewLike(b, results[1], chosen), product(shape));

  Tensor positions = findNonZero(b, chosen);
  node.set(
      b.generate({positions.getSize(0), 3}, b.getI64Type(), [&](Scalars at) {
        Scalar position = b.read(positions, at[0]);
        return select(isEqual(at[1], 2), b.read(chosen, position) - 1,
                      unflatten(b, position, shape, at[1]).to(chosen.element));
      }));
}

} // namespace mlir::ingot::from_onnx
