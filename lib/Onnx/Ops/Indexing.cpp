//===- Indexing.cpp - Gathers and scatters --------------------------------===//

#include "Window.h"
#include "ingot/Lowering/Loops.h"
#include "ingot/Lowering/Sequential.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

static Tensor scatterAsAsked(Node &node, TensorBuilder &b, Tensor updates,
                             Locator locate) {
  Tensor data = node.input(0);
  StringRef name =
      node.getChoice("reduction", {"none", "add", "mul", "max", "min", "mean"});
  if (name != "mean")
    return scatter(b, data, updates,
                   llvm::StringSwitch<std::optional<Reduction>>(name)
                       .Case("add", Reduction::Sum)
                       .Case("mul", Reduction::Product)
                       .Case("max", Reduction::Max)
                       .Case("min", Reduction::Min)
                       .Default(std::nullopt),
                   locate);
  Type wide = data.isFloat() ? Type(b.getF64Type()) : b.getI64Type();
  require(data.isFloat() || data.element.getIntOrFloatBitWidth() < 64,
          "the mean of 64-bit integers is not supported");
  Tensor sums = scatter(b, b.convert(data, wide), b.convert(updates, wide),
                        Reduction::Sum, locate);
  Tensor counts =
      scatter(b, b.fill(data.getShape(), wide, 1),
              b.fill(updates.getShape(), wide, 1), Reduction::Sum, locate);
  return b.map(data.element, {sums, counts}, [&](Scalars e) {
    return (data.isFloat() ? e[0] : e[0] - floorMod(e[0], e[1])) / e[1];
  });
}

/// Returns the position in `data` of the element `at` of a GatherND.
static SmallVector<Scalar> locateTuple(TensorBuilder &b, Tensor data,
                                       Tensor indices, int64_t batchAxes,
                                       Scalars at) {
  SmallVector<Scalar> position(at.take_front(batchAxes));
  SmallVector<Scalar> tuple(at.take_front(indices.getRank() - 1));
  for (int64_t i : llvm::seq(indices.getStaticSize(-1))) {
    tuple.push_back(b.getIndex(i));
    position.push_back(
        b.wrapIndex(b.read(indices, tuple), data.getSize(batchAxes + i)));
    tuple.pop_back();
  }
  llvm::append_range(position, at.drop_front(tuple.size()));
  return position;
}

static Shape getTupleShape(Tensor data, Tensor indices, int64_t batchAxes) {
  int64_t indexed = batchAxes + indices.getStaticSize(-1);
  require(batchAxes >= 0 && batchAxes < indices.getRank() &&
              indexed <= data.getRank(),
          "the indices name more axes than the data has");
  Shape shape = indices.getShape();
  shape.pop_back();
  for (int64_t axis : llvm::seq(indexed, data.getRank()))
    shape.push_back(data.getSize(axis));
  return shape;
}

/// Returns the position in `data` of the element `at` of a GatherElements.
static SmallVector<Scalar> locateElement(TensorBuilder &b, Tensor data,
                                         Tensor indices, int64_t axis,
                                         Scalars at) {
  require(data.getRank() == indices.getRank(),
          "expected indices of the data's rank");
  SmallVector<Scalar> position(at);
  position[axis] = b.wrapIndex(b.read(indices, at), data.getSize(axis));
  return position;
}

namespace mlir::ingot::from_onnx {

void lowerGather(Node &node, TensorBuilder &b) {
  node.set(b.gather(node.input(0), node.input(1), node.getInt("axis", 0)));
}

void lowerGatherElements(Node &node, TensorBuilder &b) {
  Tensor data = node.input(0);
  Tensor indices = node.input(1);
  int64_t axis = node.getAxis(data, 0);
  node.set(b.generate(indices.getShape(), data.element, [&](Scalars at) {
    return b.read(data, locateElement(b, data, indices, axis, at));
  }));
}

void lowerGatherND(Node &node, TensorBuilder &b) {
  Tensor data = node.input(0);
  Tensor indices = node.input(1);
  int64_t batchAxes = node.getInt("batch_dims", 0);
  node.set(b.generate(
      getTupleShape(data, indices, batchAxes), data.element, [&](Scalars at) {
        return b.read(data, locateTuple(b, data, indices, batchAxes, at));
      }));
}

void lowerScatterElements(Node &node, TensorBuilder &b) {
  Tensor data = node.input(0);
  Tensor indices = node.input(1);
  int64_t axis = node.getAxis(data, 0);
  node.set(scatterAsAsked(
      node, b, b.expect(node.input(2), indices.getShape(), "the updates"),
      [&](Scalars at) { return locateElement(b, data, indices, axis, at); }));
}

void lowerScatterND(Node &node, TensorBuilder &b) {
  Tensor data = node.input(0);
  Tensor indices = node.input(1);
  node.set(scatterAsAsked(
      node, b,
      b.expect(node.input(2), getTupleShape(data, indices, 0), "the updates"),
      [&](Scalars at) { return locateTuple(b, data, indices, 0, at); }));
}

void lowerMaxUnpool(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  Tensor indices = b.expect(node.input(1), x.getShape(), "the indices");
  Shape shape = x.getShape();
  if (node.optional(2)) {
    shape = node.getSizes(2);
  } else {
    Window window = Window::read(node, x.getRank() - 2, {});
    for (auto [i, size] : llvm::enumerate(MutableArrayRef(shape).drop_front(2)))
      size = b.sizes.add(size * window.strides[i],
                         window.sizes[i] - window.strides[i] - window.pads[i] -
                             window.pads[window.sizes.size() + i]);
  }
  for (const Extent &size : shape)
    b.requireAtLeast(size, 0, "each size");
  b.checkShape(shape);
  Tensor flat = scatter(b, b.fill(product(shape), x.element, 0), x,
                        std::nullopt, [&](Scalars at) -> SmallVector<Scalar> {
                          return {b.read(indices, at).to(b.getIndexType())};
                        });
  node.set(b.reshape(flat, shape));
}

void lowerTensorScatter(Node &node, TensorBuilder &b) {
  Tensor cache = node.input(0);
  int64_t axis = node.getAxis(cache, -2);
  require(axis > 0, "the axis must not be the batch's");
  Shape shape = cache.getShape();
  shape[axis] = node.input(1).getSize(axis);
  Tensor starts = node.optional(2) ? b.expect(node.input(2), shape.front(),
                                              "the write indices")
                                   : b.fill(shape.front(), b.getI64Type(), 0);
  bool wraps = node.getChoice("mode", {"linear", "circular"}) == "circular";
  Scalar length = b.getIndex(cache.getSize(axis));
  node.set(scatter(b, cache, b.expect(node.input(1), shape, "the update"),
                   std::nullopt, [&](Scalars at) {
                     SmallVector<Scalar> target(at);
                     Scalar place =
                         at[axis] + b.read(starts, at[0]).to(b.getIndexType());
                     target[axis] = wraps ? floorMod(place, length) : place;
                     return target;
                   }));
}

void lowerReverseSequence(Node &node, TensorBuilder &b) {
  Tensor x = node.input(0);
  int64_t batch = normalizeAxis(node.getInt("batch_axis", 1), x.getRank());
  int64_t time = normalizeAxis(node.getInt("time_axis", 0), x.getRank());
  Tensor lengths = b.expect(node.input(1), x.getSize(batch), "the lengths");
  node.set(b.generate(x.getShape(), x.element, [&](Scalars at) {
    Scalar length = b.read(lengths, at[batch]).to(b.getIndexType());
    SmallVector<Scalar> source(at);
    source[time] = select(at[time] < length, length - 1 - at[time], at[time]);
    return b.read(x, source);
  }));
}

} // namespace mlir::ingot::from_onnx
