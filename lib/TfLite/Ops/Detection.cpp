//===- Detection.cpp - From boxes and scores to detections ----------------===//

#include "../Node.h"
#include "flatbuffers/flexbuffers.h"
#include "ingot/Lowering/Indices.h"
#include "ingot/Lowering/Loops.h"

#include <cmath>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

/// No detector asks for more, and a count must be exact as a float.
static constexpr int64_t kMaxDetectionCount = 1 << 24;

namespace {
class DetectionOptions {
public:
  explicit DetectionOptions(StringRef stored)
      : bytes(stored.bytes_begin(), stored.bytes_end()) {
    require(!bytes.empty() &&
                flexbuffers::VerifyBuffer(bytes.data(), bytes.size(), nullptr),
            "its options are damaged");
  }

  /// An option without a fallback is required.
  double get(const char *key, std::optional<double> fallback = {}) const {
    flexbuffers::Reference value = flexbuffers::GetRoot(bytes).AsMap()[key];
    if (value.IsNull() && fallback)
      return *fallback;
    require(value.IsNumeric() || value.IsBool(),
            "its option '" + Twine(key) + "' is missing");
    return value.IsBool() ? static_cast<double>(value.AsBool())
                          : value.AsDouble();
  }

  int64_t getCount(const char *key, std::optional<double> fallback = {}) const {
    double count = get(key, fallback);
    require(count >= 1 && count <= kMaxDetectionCount,
            "its option '" + Twine(key) + "' is out of range");
    return static_cast<int64_t>(count);
  }

private:
  /// A copy, since a FlexBuffer is read as if it were aligned.
  std::vector<uint8_t> bytes;
};
} // namespace

/// Returns the top, the left, the bottom and the right of each box, from its
/// centre and its size relative to those of its anchor.
static Tensors decodeBoxes(TensorBuilder &b, Tensor codes, Tensor anchors,
                           const DetectionOptions &options) {
  Tensors sides;
  for (double sign : {-1, 1})
    for (int64_t axis : {0, 1})
      sides.push_back(b.map(
          codes.element,
          {b.pick(codes, 1, axis), b.pick(codes, 1, axis + 2),
           b.pick(anchors, 1, axis), b.pick(anchors, 1, axis + 2)},
          [&](Scalars e) {
            Scalar centre =
                e[0] / options.get(axis == 0 ? "y_scale" : "x_scale") * e[3] +
                e[2];
            Scalar size =
                (e[1] / options.get(axis == 0 ? "h_scale" : "w_scale"))
                    .apply("exp") *
                e[3];
            return centre + size * (sign / 2);
          }));
  return sides;
}

/// Returns the intersection over the union of two boxes, each of four sides.
static Scalar measureOverlap(Scalars one, Scalars other) {
  auto getArea = [](Scalars box) {
    Scalar height = box[2] - box[0];
    return height * (box[3] - box[1]);
  };
  Scalar shared = 1;
  for (int64_t axis : {0, 1}) {
    Scalar end = minimum(one[axis + 2], other[axis + 2]);
    shared = shared * maximum(end - maximum(one[axis], other[axis]), 0);
  }
  Scalar first = getArea(one);
  Scalar second = getArea(other);
  return select(minimum(first, second) > 0, shared / (first + second - shared),
                0);
}

/// Takes the best of `scores`, which has a row for each class, `count` times.
/// Each suppresses the boxes of its row that overlap it, and a row gives at
/// most `perRow`. Returns the scores that were taken, and where they lie.
static Tensors suppressOverlaps(TensorBuilder &b, Tensor scores,
                                ArrayRef<Tensor> sides, int64_t count,
                                int64_t perRow, double threshold) {
  Extent boxes = scores.getSize(1);
  Tensor taken = b.fill({scores.getSize(0), 1}, b.getI32Type(), 0);
  auto step = [&](TensorBuilder &at, const Extent &,
                  ArrayRef<Tensor> last) -> Tensors {
    Tensor flat = at.reshape(last[0], product(scores.getShape()));
    Tensor best = at.reshape(
        findExtreme(at, flat, 0, Reduction::Max, /*takesLast=*/false), {});
    Tensor box = at.map(best.element, best, [&](Scalars e) {
      return e[0] % at.getIndex(boxes).to(best.element);
    });
    Tensor isRow = at.map(
        at.getI1Type(), {buildPositions(at, scores, 0), best}, [&](Scalars e) {
          return isEqual(e[0], e[1] / at.getIndex(boxes).to(best.element));
        });
    Tensor counts = at.map(taken.element, {last[1], isRow}, [&](Scalars e) {
      return e[0] + e[1].to(taken.element);
    });
    Tensors operands(sides);
    for (Tensor side : sides)
      operands.push_back(at.gather(side, box, 0));
    operands.append({buildPositions(at, scores, 1), box});
    Tensor isCovered = at.map(at.getI1Type(), operands, [&](Scalars e) {
      Scalar overlaps =
          measureOverlap(e.take_front(4), e.slice(4, 4)) > threshold;
      return overlaps | isEqual(e[8], e[9]);
    });
    Tensor left = at.map(
        scores.element, {last[0], isRow, isCovered, counts}, [&](Scalars e) {
          return select(e[1] & (e[2] | (e[3] >= perRow)), -kInfinity, e[0]);
        });
    return {left, counts, at.gather(flat, best, 0), best};
  };
  Tensors results = buildRecurrence(b, count, {scores, taken}, step);
  return {results[2], results[3]};
}

/// Returns `x` as `element`, and zero after the last of the `scores` that was
/// found.
static Tensor keepFound(TensorBuilder &b, Tensor scores, Tensor x,
                        Type element) {
  return b.map(element, {scores, x}, [&](Scalars e) {
    return select(e[0] > -kInfinity, e[1].to(element), 0);
  });
}

static Tensor countFound(TensorBuilder &b, Tensor scores, Type element) {
  return b.reduce(keepFound(b, scores, b.fill({}, element, 1), element), 0,
                  Reduction::Sum);
}

namespace mlir::ingot::from_tflite {

/// Version 5 also returns the scores, and can lower them in place of dropping
/// boxes.
void lowerNonMaxSuppression(Node &node, TensorBuilder &b) {
  auto getSetting = [&](size_t index) {
    std::optional<double> setting = b.matchConstant(node.input(index));
    if (!setting)
      refuse("input " + Twine(index) + " must be a constant scalar");
    return static_cast<float>(*setting);
  };
  bool hasScores = node.is("NON_MAX_SUPPRESSION_V5");
  require(!hasScores || getSetting(5) == 0,
          "soft suppression is not supported");
  int64_t count = node.getConstant(2);
  require(count > 0 && count <= kMaxDetectionCount,
          "the number of boxes to select is out of range");
  Extent total = node.input(0).getSize(0);
  b.requireAtLeast(total, 1, "the number of boxes");
  Tensor boxes = b.expect(node.input(0), {total, 4}, "the boxes");
  Tensors sides;
  for (Reduction kind : {Reduction::Min, Reduction::Max})
    for (int64_t axis : {0, 1})
      sides.push_back(b.map(
          boxes.element, {b.pick(boxes, 1, axis), b.pick(boxes, 1, axis + 2)},
          [&](Scalars e) { return combine(kind, e[0], e[1]); }));
  float least = getSetting(4);
  Tensor scores =
      b.map(b.getF32Type(), b.expect(node.input(1), total, "the scores"),
            [&](Scalars e) { return select(e[0] > least, e[0], -kInfinity); });
  // Here an overlap that equals the threshold suppresses.
  Tensors found = suppressOverlaps(b, b.unsqueeze(scores, 0), sides, count,
                                   count, std::nextafter(getSetting(3), -1.0F));
  Type i32 = b.getI32Type();
  Tensors results{keepFound(b, found[0], found[1], i32)};
  if (hasScores)
    results.push_back(keepFound(b, found[0], found[0], scores.element));
  results.push_back(b.squeeze(countFound(b, found[0], i32), 0));
  node.set(results);
}

void lowerDetectionPostProcess(Node &node, TensorBuilder &b) {
  DetectionOptions options(
      node.getGraph().getFile().getCustomOptions(node.getOp()));
  bool isPerClass = options.get("use_regular_nms", 0) != 0;
  require(isPerClass || options.getCount("max_classes_per_detection") == 1,
          "more than one class for each detection is not supported");
  Tensor codes = b.squeeze(node.real(0), 0);
  Tensor scores = b.squeeze(node.real(1), 0);
  int64_t boxes = codes.getStaticSize(0);
  int64_t classes = options.getCount("num_classes");
  require(codes.getRank() == 2 && codes.element.isF32() && boxes > 0 &&
              codes.getStaticSize(1) >= 4,
          "expected four reals for each box");
  // The first class may be the background.
  int64_t skipped = scores.getStaticSize(1) > classes ? 1 : 0;
  scores = b.slice(b.expect(scores, {boxes, classes + skipped}, "the scores"),
                   1, skipped, classes);
  Tensors sides = decodeBoxes(
      b, codes, b.expect(node.real(2), {boxes, 4}, "the anchors"), options);

  Tensor rivals = b.transpose(
      isPerClass ? scores : b.reduce(scores, 1, Reduction::Max), {1, 0});
  rivals = b.map(rivals.element, rivals, [&](Scalars e) {
    return select(e[0] >= options.get("nms_score_threshold"), e[0], -kInfinity);
  });
  int64_t count = options.getCount("max_detections");
  Tensors found = suppressOverlaps(
      b, rivals, sides, count,
      isPerClass ? options.getCount("detections_per_class", 100) : count,
      options.get("nms_iou_threshold"));

  Type index = found[1].element;
  Tensor box = b.map(index, found[1], [&](Scalars e) { return e[0] % boxes; });
  Tensor label = isPerClass ? b.map(index, found[1],
                                    [&](Scalars e) { return e[0] / boxes; })
                            : b.squeeze(findExtreme(b, b.gather(scores, box, 0),
                                                    1, Reduction::Max,
                                                    /*takesLast=*/false),
                                        1);
  auto finish = [&](Tensor x) {
    return b.unsqueeze(keepFound(b, found[0], x, codes.element), 0);
  };
  for (Tensor &side : sides)
    side = b.unsqueeze(finish(b.gather(side, box, 0)), 2);
  node.set({b.concat(sides, 2), finish(label), finish(found[0]),
            countFound(b, found[0], codes.element)});
}

} // namespace mlir::ingot::from_tflite
