//===- Reshaping.cpp - Ops that rearrange elements ------------------------===//

#include "../Node.h"
#include "../Tosa.h"
#include "ingot/Lowering/Indices.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <cmath>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

static Tensor buildSizeVector(TensorBuilder &b, ArrayRef<Extent> sizes,
                              Type element) {
  Tensors parts;
  for (const Extent &size : sizes)
    parts.push_back(b.fill(Extent(1), b.getIndex(size).to(element)));
  return parts.empty() ? b.fill(Extent(0), element, 0) : b.concat(parts, 0);
}

/// Returns `size / block`, after checking that it leaves no remainder.
static Extent countBlocks(TensorBuilder &b, const Extent &size, int64_t block) {
  require(block > 0 && block <= INT32_MAX, "a block's size is out of range");
  Extent count = size.divide(block).value_or(b.sizes.divide(size, block));
  b.unify(count * block, size, "a size and the whole blocks in it");
  return count;
}

/// Returns the amounts at the low and at the high end of each of `count` axes.
static std::pair<Shape, Shape> getEnds(const Node &node, TensorBuilder &b,
                                       size_t index, size_t count) {
  std::pair<Shape, Shape> ends;
  for (auto [place, amount] :
       llvm::enumerate(node.getSizes(index, 2 * count))) {
    b.requireAtLeast(amount, 0, "each amount");
    (place % 2 == 0 ? ends.first : ends.second).push_back(amount);
  }
  return ends;
}

static int32_t getZeroElement(const Node &node) {
  Quantization output = node.getOutputQuantization();
  return output ? output.getZeroPoint() : 0;
}

/// Returns an input of a concatenation at the scale of the output.
static Tensor matchOutputScale(const Node &node, TensorBuilder &b,
                               size_t index) {
  Quantization input = node.getQuantization(index);
  Quantization output = node.getOutputQuantization();
  if (!node.isBytes(index) || !output ||
      (input.scales == output.scales && input.zeroPoints == output.zeroPoints))
    return node.input(index);
  float scale = input.getScale() * (1 / output.getScale());
  float bias = static_cast<float>(-input.getZeroPoint()) * scale;
  return buildTable(b, node.input(index), output, [&](int32_t q) {
    float scaled = static_cast<float>(q) * scale;
    return std::round(scaled + bias);
  });
}

namespace mlir::ingot::from_tflite {

void lowerShape(Node &node, TensorBuilder &b) {
  node.set(buildSizeVector(b, node.input(0).getShape(), node.getOutputType()));
}

void lowerRank(Node &node, TensorBuilder &b) {
  node.set(b.fill({}, b.getIndex(node.input(0).getRank()).to(b.getI32Type())));
}

void lowerBroadcastArgs(Node &node, TensorBuilder &b) {
  Shape first = node.getSizes(0);
  node.set(buildSizeVector(b, b.broadcastShapes(first, node.getSizes(1)),
                           node.getOutputType()));
}

void lowerReshape(Node &node, TensorBuilder &b) {
  if (node.has(1) && node.input(1).getRank() == 1 && !node.input(1).isFloat()) {
    Shape shape = node.getSizes(1);
    auto isKnown = [&](int64_t position) {
      return b.evaluator.getElement(node.input(1).value, position);
    };
    if (!llvm::is_contained(shape, Extent(-1)) &&
        !llvm::all_of(llvm::seq(std::ssize(shape)), isKnown))
      shape = inferAtRunTime(b, node.input(0), shape);
    return node.set(reshapeInferring(b, node.input(0), shape));
  }
  Axes sizes =
      getNumbers(node.getOptions<schema::ReshapeOptions>().new_shape());
  // Old files spell a scalar's shape so.
  if (sizes == Axes{0})
    sizes.clear();
  node.set(
      reshapeInferring(b, node.input(0), Shape(sizes.begin(), sizes.end())));
}

void lowerSqueeze(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Axes axes = getNumbers(node.getOptions<schema::SqueezeOptions>().axes());
  if (axes.empty()) {
    // The file's shape tells whether a dynamic size is one of those that go.
    Axes stored = getNumbers(node.describeInput(0).shape());
    Axes all = getAxesFrom(x, 0);
    axes = llvm::filter_to_vector<6>(
        all, [&](int64_t axis) { return x.getSize(axis) == 1; });
    for (int64_t axis : llvm::reverse(all))
      if (!x.getSize(axis).isStatic() && axis < std::ssize(stored) &&
          stored[axis] == 1 &&
          x.getRank() - std::ssize(axes) >
              std::ssize(getNumbers(node.describeOutput(0).shape())))
        axes.push_back(axis);
  }
  node.set(b.squeeze(x, axes));
}

void lowerExpandDims(Node &node, TensorBuilder &b) {
  node.set(b.unsqueeze(node.input(0), node.getConstant(1)));
}

void lowerTranspose(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  node.set(b.transpose(x, normalizeAxes(node.getConstants(1), x.getRank())));
}

void lowerReverse(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  for (int64_t axis : normalizeAxes(node.getConstants(1), x.getRank()))
    x = b.reverse(x, axis);
  node.set(x);
}

void lowerBroadcastTo(Node &node, TensorBuilder &b) {
  node.set(b.expand(node.input(0), node.getSizes(1)));
}

void lowerTile(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  View view = View::of(x.value);
  Shape shape = x.getShape();
  for (auto [axis, copies] : llvm::enumerate(node.getSizes(1, shape.size()))) {
    b.requireAtLeast(copies, 0, "each number of copies");
    b.checkShape({copies, shape[axis]});
    view = view.broadcast(2 * axis, copies);
    shape[axis] = shape[axis] * copies;
  }
  node.set(b.reshape(b.fromView(view, x.element), shape));
}

void lowerConcatenation(Node &node, TensorBuilder &b) {
  const auto &options = node.getOptions<schema::ConcatenationOptions>();
  require(options.activation() == schema::Activation::NONE,
          "a fused activation is not supported");
  Tensors parts{matchOutputScale(node, b, 0)};
  while (parts.size() < node.getNumInputs())
    parts.push_back(matchOutputScale(node, b, parts.size()));
  node.set(b.concat(parts, options.axis()));
}

void lowerPack(Node &node, TensorBuilder &b) {
  int64_t axis = normalizeAxis(node.getOptions<schema::PackOptions>().axis(),
                               node.input(0).getRank() + 1);
  Tensors parts;
  for (Tensor x : node.getInputs())
    parts.push_back(b.unsqueeze(x, axis));
  node.set(b.concat(parts, axis));
}

void lowerPad(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  auto [low, high] = getEnds(node, b, 1, x.getRank());
  node.set(
      b.pad(x, low, high,
            node.has(2) ? b.readOnly(node.input(2)) : getZeroElement(node)));
}

void lowerMirrorPad(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  auto [low, high] = getEnds(node, b, 1, x.getRank());
  int64_t skipped =
      node.getOptions<schema::MirrorPadOptions>().is_symmetric() ? 0 : 1;
  for (int64_t axis : getAxesFrom(x, 0)) {
    Extent most = b.sizes.max(low[axis], high[axis]);
    if (most == 0)
      continue;
    b.requireAtLeast(b.sizes.subtract(x.getSize(axis), most), skipped,
                     "the size of an axis, less its padding,");
    Tensor before = b.reverse(b.slice(x, axis, skipped, low[axis]), axis);
    Tensor after = b.slice(b.reverse(x, axis), axis, skipped, high[axis]);
    x = b.concat({before, x, after}, axis);
  }
  node.set(x);
}

void lowerSpaceToDepth(Node &node, TensorBuilder &b) {
  int64_t block = node.getOptions<schema::SpaceToDepthOptions>().block_size();
  Tensor x = node.input(0);
  Extent height = countBlocks(b, x.getSize(1), block);
  Extent width = countBlocks(b, x.getSize(2), block);
  Tensor cut =
      b.reshape(x, {x.getSize(0), height, block, width, block, x.getSize(3)});
  node.set(
      b.reshape(b.transpose(cut, {0, 1, 3, 2, 4, 5}),
                {x.getSize(0), height, width, x.getSize(3) * block * block}));
}

void lowerDepthToSpace(Node &node, TensorBuilder &b) {
  int64_t block = node.getOptions<schema::DepthToSpaceOptions>().block_size();
  Tensor x = node.input(0);
  Extent depth = countBlocks(b, countBlocks(b, x.getSize(3), block), block);
  Shape s = x.getShape();
  Tensor cut = b.reshape(x, {s[0], s[1], s[2], block, block, depth});
  node.set(b.reshape(b.transpose(cut, {0, 1, 3, 2, 4, 5}),
                     {s[0], s[1] * block, s[2] * block, depth}));
}

/// Lowers SPACE_TO_BATCH_ND and its inverse, which also crops what that pads.
void lowerSpaceAndBatch(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Axes blocks = node.getConstants(1);
  int64_t count = std::ssize(blocks);
  require(x.getRank() == count + 2,
          "expected a block's size for each spatial axis");
  b.checkShape(Shape(blocks.begin(), blocks.end()));
  auto [low, high] = getEnds(node, b, 2, count);
  bool toBatch = node.is("SPACE_TO_BATCH_ND");
  for (Shape *amounts : {&low, &high}) {
    for (Extent &amount : *amounts)
      amount = amount * (toBatch ? 1 : -1);
    amounts->insert(amounts->begin(), 0);
    amounts->push_back(0);
  }
  if (toBatch)
    x = b.pad(x, low, high, getZeroElement(node));

  // `cut` is the spatial form with each axis in blocks, and `order` turns it
  // into the batched form.
  int64_t phases = llvm::product_of(blocks);
  Shape cut{toBatch ? x.getSize(0) : countBlocks(b, x.getSize(0), phases)};
  Shape shape{cut[0] * (toBatch ? phases : 1)};
  Axes order{0};
  for (int64_t i : llvm::seq(count)) {
    Extent size = toBatch ? countBlocks(b, x.getSize(i + 1), blocks[i])
                          : x.getSize(i + 1);
    cut.append({size, blocks[i]});
    shape.push_back(size * (toBatch ? 1 : blocks[i]));
    order.insert(order.begin() + i, 2 * i + 2);
    order.push_back(2 * i + 1);
  }
  cut.push_back(x.getSize(-1));
  shape.push_back(x.getSize(-1));
  order.push_back(2 * count + 1);
  if (toBatch)
    return node.set(b.reshape(b.transpose(b.reshape(x, cut), order), shape));
  x = b.untranspose(b.reshape(x, applyPermutation(ArrayRef(cut), order)),
                    order);
  node.set(b.crop(b.reshape(x, shape), low, high));
}

} // namespace mlir::ingot::from_tflite
