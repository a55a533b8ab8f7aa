//===- Indexing.cpp - Ops that read or make indices -----------------------===//

#include "../Node.h"
#include "ingot/Lowering/Indices.h"
#include "ingot/Lowering/Sequential.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

/// Gathers along `axis`. The first `batchAxes` of both operands pair up. Unlike
/// NumPy's, an index never counts from the end.
static Tensor gatherBatches(TensorBuilder &b, Tensor x, Tensor indices,
                            int64_t axis, int64_t batchAxes) {
  require(!indices.isFloat(), "expected indices to be integers");
  if (std::optional<double> known = b.matchConstant(indices);
      known && *known >= 0 && batchAxes == 0)
    return b.gather(x, indices, axis);
  Shape shape = x.getShape();
  Shape selected = indices.getShape();
  std::copy_n(shape.begin(), batchAxes, selected.begin());
  indices = b.expect(indices, selected, "the indices");
  int64_t added = indices.getRank() - batchAxes;
  shape.insert(shape.erase(shape.begin() + axis), selected.begin() + batchAxes,
               selected.end());
  SmallVector<AffineExpr> loops = b.getLoops(batchAxes);
  loops.append(b.getLoops(added, axis));
  return b.accumulate(
      shape, 0, Reduction::Sum, x.element,
      Operand{{indices.value, loops}, indices.element}, [&](Scalars e) {
        SmallVector<Scalar> position;
        for (int64_t from : getAxesFrom(x, 0))
          position.push_back(
              from == axis
                  ? e[0]
                  : b.getLoopIndex(from < axis ? from : from + added - 1));
        return b.read(x, position);
      });
}

/// Returns the position in a tensor that the element `at` of a GATHER_ND or of
/// a SCATTER_ND has. The last axis of `indices` holds its first coordinates.
static SmallVector<Scalar> followTuple(TensorBuilder &b, Tensor indices,
                                       Scalars at) {
  SmallVector<Scalar> position;
  for (int64_t i : llvm::seq(indices.getStaticSize(-1))) {
    SmallVector<Scalar> entry(at.take_front(indices.getRank() - 1));
    entry.push_back(b.getIndex(i));
    position.push_back(b.read(indices, entry).to(b.getIndexType()));
  }
  llvm::append_range(position, at.drop_front(indices.getRank() - 1));
  return position;
}

static Shape getSelectedShape(Tensor x, Tensor indices) {
  int64_t length = indices.getStaticSize(-1);
  require(!indices.isFloat() && length <= x.getRank(),
          "expected tuples of integers that are no longer than the rank");
  Shape shape = indices.getShape();
  shape.pop_back();
  llvm::append_range(shape, llvm::drop_begin(x.getShape(), length));
  return shape;
}

namespace mlir::ingot::from_tflite {

void lowerGather(Node &node, TensorBuilder &b) {
  const auto &options = node.getOptions<schema::GatherOptions>();
  Tensor x = node.input(0);
  Tensor indices = node.input(1);
  int64_t axis = normalizeAxis(options.axis(), x.getRank());
  int64_t batchAxes = options.batch_dims();
  if (batchAxes < 0)
    batchAxes += indices.getRank();
  require(batchAxes >= 0 && batchAxes <= std::min(axis, indices.getRank()),
          "its number of batch axes is out of range");
  node.set(gatherBatches(b, x, indices, axis, batchAxes));
}

/// A quantised table stays so, and only the rows that are read become reals.
void lowerEmbeddingLookup(Node &node, TensorBuilder &b) {
  Tensor table = node.input(1);
  Tensor indices = node.input(0);
  require(table.getRank() >= 2 && indices.getRank() == 1,
          "expected a table and a vector of indices");
  Tensor rows = gatherBatches(b, table, indices, 0, 0);
  if (rows.element == node.getOutputType())
    return node.set(rows);
  if (rows.isFloat())
    return node.setReal(rows);
  Tensor scales = node.getQuantization(1).alignWith(b, table).front();
  if (scales.getRank() == table.getRank())
    scales = gatherBatches(b, scales, indices, 0, 0);
  node.setReal(b.map(b.getF32Type(), {rows, scales}, [&](Scalars e) {
    // LiteRT reads the bytes of old tables as signed, and has no zero points.
    return e[0].to(b.getI8Type()).to(b.getF32Type()) * e[1];
  }));
}

void lowerGatherNd(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Tensor indices = node.input(1);
  node.set(b.generate(getSelectedShape(x, indices), x.element, [&](Scalars at) {
    return b.read(x, followTuple(b, indices, at));
  }));
}

void lowerScatterNd(Node &node, TensorBuilder &b) {
  Tensor indices = node.input(0);
  Tensor updates = node.input(1);
  Tensor zeros = b.fill(node.getSizes(2), updates.element, 0);
  updates = b.expect(updates, getSelectedShape(zeros, indices), "the updates");
  node.set(
      scatter(b, zeros, updates,
              updates.element.isInteger(1) ? Reduction::Max : Reduction::Sum,
              [&](Scalars at) { return followTuple(b, indices, at); }));
}

void lowerWhere(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  node.set(b.transpose(listNonZero(b, x), {1, 0}));
}

void lowerReverseSequence(Node &node, TensorBuilder &b) {
  const auto &options = node.getOptions<schema::ReverseSequenceOptions>();
  Tensor x = node.input(0);
  Axes axes = normalizeAxes({options.batch_axis(), options.sequence_axis()},
                            x.getRank());
  Tensor lengths = b.expect(node.input(1), x.getSize(axes[0]), "the lengths");
  node.set(b.generate(x.getShape(), x.element, [&](Scalars at) {
    SmallVector<Scalar> position(at);
    Scalar step = at[axes[1]];
    Scalar length = b.read(lengths, at[axes[0]]).to(b.getIndexType());
    position[axes[1]] = select(step < length, length - 1 - step, step);
    return b.read(x, position);
  }));
}

void lowerOneHot(Node &node, TensorBuilder &b) {
  Tensor indices = node.input(0);
  int64_t axis = normalizeAxis(node.getOptions<schema::OneHotOptions>().axis(),
                               indices.getRank() + 1);
  Shape shape(indices.getRank() + 1 - axis, 1);
  shape.front() = node.getSizes(1, 1).front();
  Tensor classes =
      b.generate(shape, indices.element, [](Scalars at) { return at[0]; });
  Tensor on = b.reshape(node.input(2), {});
  node.set(b.map(
      on.element,
      {b.unsqueeze(indices, axis), classes, on, b.reshape(node.input(3), {})},
      [](Scalars e) { return select(isEqual(e[0], e[1]), e[2], e[3]); }));
}

void lowerFill(Node &node, TensorBuilder &b) {
  node.set(b.expand(b.reshape(node.input(1), {}), node.getSizes(0)));
}

void lowerZerosLike(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  node.set(b.fill(x.getShape(), x.element, 0));
}

void lowerRange(Node &node, TensorBuilder &b) {
  node.set(buildRange(b, node.input(0), node.input(1), node.input(2)));
}

/// A sparse tensor is made dense as it is read.
void lowerDensify(Node &node, TensorBuilder &b) { node.set(node.input(0)); }

} // namespace mlir::ingot::from_tflite
