//===- Reshaping.cpp - Ops that rearrange all elements --------------------===//

#include "../Node.h"
#include "ingot/Lowering/Indices.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

/// Resolves each 0 of a shape that is data, when the model is called.
static void copySizesAtRunTime(TensorBuilder &b, Tensor x, Shape &shape) {
  for (auto [given, kept] : llvm::zip(shape, x.getShape())) {
    Scalar size = b.getIndex(given);
    given =
        Extent::of(select(isEqual(size, 0), b.getIndex(kept), size).getValue());
  }
}

namespace mlir::ingot::from_onnx {

void lowerReshape(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Shape shape = node.getSizes(1);
  if (!node.isKnown(1)) {
    if (!node.getFlag("allowzero"))
      copySizesAtRunTime(b, x, shape);
    shape = inferAtRunTime(b, x, shape);
  }
  for (auto [axis, size] : llvm::enumerate(shape))
    if (size == 0 && !node.getFlag("allowzero"))
      size = x.getSize(axis);
  node.set(reshapeInferring(b, x, shape));
}

void lowerFlatten(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  int64_t axis = node.getInt("axis", 1);
  if (axis != x.getRank())
    axis = normalizeAxis(axis, x.getRank());
  Shape shape = x.getShape();
  node.set(b.reshape(x, {product(ArrayRef(shape).take_front(axis)),
                         product(ArrayRef(shape).drop_front(axis))}));
}

void lowerSqueeze(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Axes axes = node.getMovedAxes(1, 13).value_or(Axes());
  if (axes.empty() && !node.optional(1))
    for (auto [axis, size] : llvm::enumerate(x.getShape())) {
      // The rank of the result has to be the same in every call.
      if (size == 1)
        axes.push_back(axis);
      else if (!size.isStatic())
        b.requireAtLeast(size, 2, "without axes, each dynamic size");
    }
  node.set(b.squeeze(x, axes));
}

void lowerUnsqueeze(Node &node, TensorBuilder &b) {
  std::optional<Axes> axes = node.getMovedAxes(1, 13);
  require(axes.has_value(), "its axes are missing");
  node.set(b.unsqueeze(node.input(0), *axes));
}

void lowerTranspose(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Axes order = node.getInts("perm");
  if (order.empty())
    order = llvm::to_vector(llvm::reverse(llvm::seq(x.getRank())));
  node.set(b.transpose(x, normalizeAxes(order, x.getRank())));
}

void lowerExpand(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Shape shape = node.getSizes(1);
  for (const Extent &size : shape)
    b.requireAtLeast(size, 0, "each size");
  node.set(b.expand(x, b.broadcastShapes(shape, x.getShape())));
}

void lowerTile(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Shape repeats = node.getSizes(1);
  require(std::ssize(repeats) == x.getRank(), "expected a count for each axis");
  View view = View::of(x.value);
  Shape shape = view.sizes;
  for (int64_t axis : llvm::reverse(llvm::seq(x.getRank()))) {
    b.requireAtLeast(repeats[axis], 0, "each count");
    b.checkShape({shape[axis], repeats[axis]});
    if (repeats[axis] != 1)
      view = view.broadcast(axis, repeats[axis]);
    shape[axis] = shape[axis] * repeats[axis];
  }
  node.set(b.reshape(b.fromView(view, x.element), shape));
}

void lowerConcat(Node &node, TensorBuilder &b) {
  Tensors inputs = node.getInputs();
  // Exporters use an empty vector for an empty tensor of any rank.
  Tensor last = node.input(inputs.size() - 1);
  llvm::erase_if(inputs, [](Tensor x) { return x.getShape() == Shape{0}; });
  node.set(inputs.empty() ? last : b.concat(inputs, node.getInt("axis")));
}

void lowerDepthToSpace(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  require(x.getRank() == 4, "expected an input of rank 4");
  int64_t block = node.getCount("blocksize");
  Shape s = x.getShape();
  Extent depth = b.sizes.divide(s[1], block * block);
  if (node.getChoice("mode", {"DCR", "CRD"}) == "DCR")
    x = b.transpose(b.reshape(x, {s[0], block, block, depth, s[2], s[3]}),
                    {0, 4, 1, 5, 2, 3});
  else
    x = b.transpose(b.reshape(x, {s[0], depth, block, block, s[2], s[3]}),
                    {0, 4, 2, 5, 3, 1});
  node.set(b.transpose(b.reshape(x, {s[0], s[2] * block, s[3] * block, depth}),
                       {0, 3, 1, 2}));
}

void lowerSpaceToDepth(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  require(x.getRank() == 4, "expected an input of rank 4");
  int64_t block = node.getCount("blocksize");
  Shape s = x.getShape();
  Extent height = b.sizes.divide(s[2], block);
  Extent width = b.sizes.divide(s[3], block);
  b.unify(s[2], height * block, "the height and a multiple of the block");
  b.unify(s[3], width * block, "the width and a multiple of the block");
  x = b.reshape(x, {s[0], s[1], height, block, width, block});
  x = node.getChoice("mode", {"DCR", "CRD"}) == "DCR"
          ? b.transpose(x, {0, 2, 4, 3, 5, 1})
          : b.transpose(x, {0, 2, 4, 1, 3, 5});
  node.set(b.transpose(
      b.reshape(x, {s[0], height, width, s[1] * block * block}), {0, 3, 1, 2}));
}

} // namespace mlir::ingot::from_onnx
