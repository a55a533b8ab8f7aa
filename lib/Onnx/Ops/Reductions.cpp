//===- Reductions.cpp - Reductions along axes -----------------------------===//

#include "../Node.h"
#include "ingot/Lowering/Indices.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

static Tensor reduceLogSumExp(TensorBuilder &b, Tensor x,
                              ArrayRef<int64_t> axes) {
  Type type = getComputeType(x.element);
  Tensor shift = b.map(type, b.reduce(x, axes, Reduction::Max), [](Scalars e) {
    return select(magnitude(e[0]) < kInfinity, e[0], 0);
  });
  Tensor terms = b.map(type, {x, shift},
                       [](Scalars e) { return (e[0] - e[1]).apply("exp"); });
  return b.map(type, {b.reduce(terms, axes, Reduction::Sum), shift},
               [](Scalars e) { return e[0].apply("log") + e[1]; });
}

/// `name` is what follows "Reduce" in the name of the op.
static Tensor reduceByName(TensorBuilder &b, StringRef name, Tensor x,
                           ArrayRef<int64_t> axes) {
  if (name == "Max" || name == "Min")
    return b.reduce(x, axes, name == "Max" ? Reduction::Max : Reduction::Min);
  if (name == "Prod")
    return b.reduce(x, axes, Reduction::Product);
  if (name == "Mean")
    return b.mean(x, axes);
  bool needsFloat = name == "L2" || name.starts_with("Log");
  if (needsFloat && !x.isFloat())
    x = b.convert(x, b.getF64Type());
  if (name == "LogSumExp")
    return reduceLogSumExp(b, x, axes);

  Type type = getComputeType(x.element);
  if (name == "L1" || name == "L2" || name == "SumSquare")
    x = b.map(type, x, [&](Scalars e) {
      return name == "L1" ? magnitude(e[0]) : e[0] * e[0];
    });
  Tensor sum = b.reduce(x, axes, Reduction::Sum);
  if (!needsFloat)
    return sum;
  return b.map(type, sum, [&](Scalars e) {
    return e[0].apply(name == "L2" ? "sqrt" : "log");
  });
}

/// Before opset 13, the softmaxes take their input as a matrix, whose rows
/// start at the axis. Returns the input as they take it, and the axis of its
/// rows.
static std::pair<Tensor, int64_t> getSoftmaxRows(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  if (node.getOpset() >= 13)
    return {x, node.getAxis(x, -1)};
  int64_t axis = node.getAxis(x, 1);
  Shape shape = x.getShape();
  shape[axis] = product(ArrayRef(shape).drop_front(axis));
  shape.truncate(axis + 1);
  return {b.reshape(x, shape), axis};
}

/// Returns the negative log-likelihood of the labels, reduced as `node` asks.
static Tensor buildLoss(Node &node, TensorBuilder &b, Tensor logs) {
  Shape shape = logs.getShape();
  require(shape.size() >= 2, "expected an axis of classes");
  Extent classes = shape[1];
  shape.erase(shape.begin() + 1);
  Tensor labels = b.expect(node.input(1), shape, "the labels");
  Tensor weights = node.optional(2)
                       ? b.expect(node.input(2), classes, "the weights")
                       : Tensor();
  Type type = getComputeType(logs.element);
  auto buildTerms = [&](bool isLoss) {
    return b.generate(shape, type, [&](Scalars at) {
      Scalar label = b.read(labels, at).to(b.getIndexType());
      Scalar isIgnored = node.find("ignore_index")
                             ? isEqual(label, node.getInt("ignore_index"))
                             : b.constant(b.getI1Type(), 0);
      label = select(isIgnored, 0, label);
      Scalar term =
          weights ? b.read(weights, label).to(type) : b.constant(type, 1);
      SmallVector<Scalar> position(at);
      position.insert(position.begin() + 1, label);
      if (isLoss)
        term = term * -b.read(logs, position).to(type);
      return select(isIgnored, 0, term);
    });
  };
  Axes axes = getAxesFrom(labels, 0);
  auto addUp = [&](Tensor terms) {
    return b.reshape(b.reduce(terms, axes, Reduction::Sum), {});
  };
  Tensor losses = buildTerms(/*isLoss=*/true);
  StringRef reduction = node.getChoice("reduction", {"mean", "sum", "none"});
  if (reduction != "mean")
    return reduction == "sum" ? addUp(losses) : losses;
  return b.map(type, {addUp(losses), addUp(buildTerms(/*isLoss=*/false))},
               [](Scalars e) { return e[0] / e[1]; });
}

namespace mlir::ingot::from_onnx {

void lowerReduce(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Axes axes = normalizeAxes(
      node.getMovedAxes(1, node.is("ReduceSum") ? 13 : 18).value_or(Axes()),
      x.getRank());
  if (axes.empty() && !node.getFlag("noop_with_empty_axes"))
    axes = getAxesFrom(x, 0);
  StringRef name = node.getOpType().drop_front(strlen("Reduce"));
  Tensor result = b.convert(reduceByName(b, name, x, axes), x.element);
  node.set(node.getFlag("keepdims", true) ? result : b.squeeze(result, axes));
}

void lowerArgExtreme(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  int64_t axis = node.getAxis(x, 0);
  b.requireAtLeast(x.getSize(axis), 1, "the size along the axis");
  Tensor found = findExtreme(
      b, x, axis, node.is("ArgMax") ? Reduction::Max : Reduction::Min,
      node.getFlag("select_last_index"));
  node.set(node.getFlag("keepdims", true) ? found : b.squeeze(found, axis));
}

void lowerSoftmax(Node &node, TensorBuilder &b) {
  auto [rows, axis] = getSoftmaxRows(node, b);
  node.set(b.reshape(b.softmax(rows, axis, node.is("LogSoftmax")),
                     node.input(0).getShape()));
}

void lowerHardmax(Node &node, TensorBuilder &b) {
  auto [rows, axis] = getSoftmaxRows(node, b);
  Tensor found =
      findExtreme(b, rows, axis, Reduction::Max, /*takesLast=*/false);
  node.set(b.reshape(b.map(rows.element, {found, buildPositions(b, rows, axis)},
                           [](Scalars e) { return isEqual(e[0], e[1]); }),
                     node.input(0).getShape()));
}

void lowerLoss(Node &node, TensorBuilder &b) {
  Tensor logs = node.input(0);
  Type element = logs.element;
  if (node.is("SoftmaxCrossEntropyLoss")) {
    logs = b.softmax(b.convert(logs, getComputeType(element)),
                     normalizeAxis(1, logs.getRank()), /*isLog=*/true);
    node.set(1, b.convert(logs, element));
  }
  node.set(b.convert(buildLoss(node, b, logs), element));
}

} // namespace mlir::ingot::from_onnx
