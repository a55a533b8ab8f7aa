//===- BuildMovement.cpp - Views, copies and gathers ----------------------===//

#include "ingot/Lowering/TensorBuilder.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::lowering;

Tensor TensorBuilder::fromView(const View &view, Type element) {
  checkShape(view.sizes);
  // The stride of a unit axis means nothing, and would hide a plain reshape.
  if (view.offset.isZero() && view.isDense())
    return {
        View{view.source, {}, view.sizes, getDenseStrides(view.sizes)}.build(
            *this, getLoc()),
        element};
  return {view.build(*this, getLoc()), element};
}

Tensor TensorBuilder::reshape(Tensor x, ArrayRef<Extent> shape) {
  checkShape(shape);
  if (ArrayRef(x.getShape()) == shape)
    return x;
  unify(product(x.getShape()), product(shape),
        "the numbers of elements before and after reshaping");
  return {buildReshape(*this, getLoc(), x.value, shape), x.element};
}

Tensor TensorBuilder::transpose(Tensor x, ArrayRef<int64_t> order) {
  require(std::ssize(order) == x.getRank(),
          "expected an input of rank " + Twine(order.size()) + ", found " +
              Twine(x.getRank()));
  if (isIdentityPermutation(order))
    return x;
  return fromView(View::of(x.value).permute(order), x.element);
}

Tensor TensorBuilder::untranspose(Tensor x, ArrayRef<int64_t> order) {
  return transpose(x, invertPermutationVector(order));
}

Tensor TensorBuilder::unsqueeze(Tensor x, ArrayRef<int64_t> axes) {
  if (axes.empty())
    return x;
  Axes sorted = normalizeAxes(axes, x.getRank() + std::ssize(axes));
  llvm::sort(sorted);
  View view = View::of(x.value);
  for (int64_t axis : sorted)
    view = view.broadcast(axis, 1);
  return fromView(view, x.element);
}

Tensor TensorBuilder::squeeze(Tensor x, ArrayRef<int64_t> axes) {
  Axes kept = getAxesFrom(x, 0);
  for (int64_t axis : normalizeAxes(axes, x.getRank())) {
    unify(x.getSize(axis), 1, "the size along axis " + Twine(axis) + " and 1");
    llvm::erase(kept, axis);
  }
  return axes.empty() ? x
                      : fromView(View::of(x.value).permute(kept), x.element);
}

Tensor TensorBuilder::expand(Tensor x, ArrayRef<Extent> shape) {
  View view = View::of(x.value);
  require(view.getRank() <= std::ssize(shape),
          "cannot broadcast rank " + Twine(view.getRank()) + " to rank " +
              Twine(shape.size()));
  while (view.getRank() < std::ssize(shape))
    view = view.broadcast(0, 1);
  for (auto [axis, common] :
       llvm::enumerate(broadcastShapes(shape, view.sizes))) {
    unify(shape[axis], common,
          "the sizes along axis " + Twine(axis) +
              " of the target and of what is broadcast to it");
    view = view.slice(axis, 0, shape[axis],
                      sizes.getBroadcastStep(view.sizes[axis], shape[axis]));
  }
  return fromView(view, x.element);
}

Tensor TensorBuilder::alignWith(Tensor vector, Tensor x, int64_t axis,
                                const Twine &what) {
  if (!vector || product(vector.getShape()) == 1)
    return vector ? reshape(vector, {}) : vector;
  axis = normalizeAxis(axis, x.getRank());
  Shape shape(x.getRank() - axis, 1);
  shape.front() = x.getSize(axis);
  return reshape(expect(vector, shape.front(), what), shape);
}

Tensor TensorBuilder::slice(Tensor x, int64_t axis, const Extent &start,
                            const Extent &size, const Extent &step) {
  return fromView(View::of(x.value).slice(normalizeAxis(axis, x.getRank()),
                                          start, size, step),
                  x.element);
}

Tensor TensorBuilder::pick(Tensor x, int64_t axis, const Extent &index) {
  return squeeze(slice(x, axis, index, 1), axis);
}

Tensor TensorBuilder::reverse(Tensor x, int64_t axis) {
  Extent size = x.getSize(axis);
  return size == 0 ? x : slice(x, axis, sizes.add(size, -1), size, -1);
}

Value TensorBuilder::insert(Value part, Value destination,
                            ArrayRef<Extent> offsets) {
  SmallVector<OpFoldResult> starts = buildExtents(*this, getLoc(), offsets);
  return tensor::InsertSliceOp::create(
      *this, part, destination, starts,
      buildExtents(*this, getLoc(), getShape(part)),
      SmallVector<OpFoldResult>(offsets.size(), getIndexAttr(1)));
}

Tensor TensorBuilder::concat(ArrayRef<Tensor> inputs, int64_t axis) {
  Tensor first = inputs.front();
  axis = normalizeAxis(axis, first.getRank());
  Shape shape = first.getShape();
  Tensors parts;
  for (Tensor x : inputs) {
    require(x.element == first.element, "expected inputs of one type");
    shape[axis] = x.getSize(axis);
    x = expect(x, shape, "an input");
    if (shape[axis] != 0)
      parts.push_back(x);
  }
  if (parts.size() < 2)
    return parts.empty() ? first : parts.front();

  Axes order = getMemoryOrder(parts.front());
  int64_t place = invertPermutationVector(order)[axis];
  SmallVector<Value> values;
  Shape starts{0};
  for (Tensor x : parts) {
    values.push_back(transpose(x, order).value);
    starts.push_back(sizes.add(starts.back(), x.getSize(axis)));
  }
  shape[axis] = starts.back();
  checkShape(shape);
  if (llvm::all_of(starts, std::mem_fn(&Extent::isStatic)))
    return untranspose(
        {tensor::ConcatOp::create(*this, place, values), first.element}, order);

  // Unlike a concatenation, insertions leave the size as the sum that it is.
  Value result =
      buildEmpty(*this, getLoc(), applyPermutation(ArrayRef(shape), order),
                 getSignless(first.element));
  Shape offsets(shape.size(), 0);
  for (auto [value, start] : llvm::zip(values, starts)) {
    offsets[place] = start;
    result = insert(value, result, offsets);
  }
  return untranspose({result, first.element}, order);
}

Tensor TensorBuilder::crop(Tensor x, Shape &low, Shape &high) {
  for (int64_t axis : llvm::seq(x.getRank())) {
    if (sizes.isAtMost(0, low[axis]) && sizes.isAtMost(0, high[axis]))
      continue;
    Extent size = x.getSize(axis);
    Extent total = sizes.add(size, sizes.add(low[axis], high[axis]));
    requireAtLeast(total, 0, "the size that cropping leaves");
    if (sizes.isAtMost(low[axis], 0) && sizes.isAtMost(high[axis], 0)) {
      x = slice(x, axis, low[axis] * -1, total);
      low[axis] = high[axis] = 0;
      continue;
    }
    // A crop at one end may reach into the padding at the other.
    Extent start = sizes.min(sizes.max(low[axis] * -1, 0), size);
    low[axis] = sizes.min(sizes.max(low[axis], 0), total);
    Extent rest = sizes.subtract(total, low[axis]);
    Extent kept = sizes.min(sizes.subtract(size, start), rest);
    x = slice(x, axis, start, kept);
    high[axis] = sizes.subtract(rest, kept);
  }
  return x;
}

Tensor TensorBuilder::pad(Tensor x, Shape low, Shape high, Scalar value,
                          ArrayRef<int64_t> stored) {
  x = crop(x, low, high);
  Axes order = stored.empty() ? getMemoryOrder(x) : Axes(stored);
  Shape shape;
  SmallVector<int64_t> amounts;
  bool isStatic = true;
  for (int64_t axis : order) {
    Extent added = sizes.add(low[axis], high[axis]);
    shape.push_back(sizes.add(x.getSize(axis), added));
    amounts.append({low[axis].getFactor(), high[axis].getFactor()});
    isStatic &= low[axis].isStatic() && high[axis].isStatic() &&
                (added == 0 || shape.back().isStatic());
  }
  checkShape(shape);
  Scalar zero = constant(x.element, 0);
  Scalar::unify(value, zero);
  Value source = transpose(x, order).value;
  Value result = isStatic ? buildPad(source, amounts, value.getValue())
                          : insert(source, fill(shape, value).value,
                                   applyPermutation(low, order));
  return untranspose({result, x.element}, order);
}

Tensor TensorBuilder::gather(Tensor x, Tensor indices, int64_t axis) {
  axis = normalizeAxis(axis, x.getRank());
  require(!indices.isFloat(), "expected indices to be integers");
  Extent size = x.getSize(axis);
  int64_t rank = indices.getRank();
  if (std::optional<double> known = matchConstant(indices);
      known && std::abs(*known) < std::numeric_limits<int32_t>::max()) {
    auto index = static_cast<int64_t>(*known);
    requireAtLeast(size, index < 0 ? -index : index + 1,
                   "for index " + Twine(index) + ", the size along axis " +
                       Twine(axis));
    return unsqueeze(pick(x, axis, index < 0 ? sizes.add(size, index) : index),
                     llvm::to_vector(llvm::seq(axis, axis + rank)));
  }

  Shape shape = x.getShape();
  Shape selected = indices.getShape();
  shape.insert(shape.erase(shape.begin() + axis), selected.begin(),
               selected.end());
  checkShape(shape);
  return accumulate(
      shape, 0, Reduction::Sum, x.element,
      Operand{{indices.value, getLoops(rank, axis)}, indices.element},
      [&](Scalars e) {
        SmallVector<Scalar> position;
        for (int64_t from : llvm::seq(x.getRank()))
          position.push_back(
              from == axis
                  ? wrapIndex(e[0], size)
                  : getLoopIndex(from < axis ? from : from + rank - 1));
        return read(x, position);
      });
}
