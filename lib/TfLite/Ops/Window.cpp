//===- Window.cpp - Windows that slide over an image ----------------------===//

#include "Window.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

/// LiteRT keeps a stride or a dilation in 16 bits, and no window comes near.
static constexpr int64_t kMaxWindowFigure = 1 << 15;

Window::Window(Axes sizes, Axes strides, Axes dilations,
               schema::Padding padding)
    : sizes(std::move(sizes)), strides(std::move(strides)),
      dilations(std::move(dilations)),
      isSame(padding == schema::Padding::SAME) {
  require(isSame || padding == schema::Padding::VALID,
          "its padding is neither SAME nor VALID");
  for (int64_t figure :
       llvm::concat<int64_t>(this->sizes, this->strides, this->dilations))
    require(figure > 0 && figure <= kMaxWindowFigure,
            "a size, stride or dilation of its window is out of range: " +
                Twine(figure));
}

Placement Window::place(TensorBuilder &b, Tensor image, double padding) const {
  require(image.getRank() == std::ssize(sizes) + 2,
          "expected an input of rank " + Twine(sizes.size() + 2) + ", found " +
              Twine(image.getRank()));
  Placement placement{image, {}, {}, {image.getSize(0)}};
  Shape low{0};
  Shape high{0};
  bool isStatic = true;
  for (int64_t i : llvm::seq(std::ssize(sizes))) {
    Extent size = image.getSize(i + 1);
    int64_t span = (sizes[i] - 1) * dilations[i] + 1;
    int64_t least = isSame ? 1 : span;
    b.requireAtLeast(size, least,
                     "the input's size along axis " + Twine(i + 1));
    Extent count =
        b.sizes.divide(b.sizes.add(size, strides[i] - least), strides[i]);
    Extent total = least == span ? 0 : span - 1;
    if (total != 0 && strides[i] > 1)
      total = b.sizes.max(
          b.sizes.subtract(b.sizes.add(count * strides[i], span - strides[i]),
                           size),
          0);
    low.push_back(b.sizes.divide(total, 2));
    high.push_back(b.sizes.subtract(total, low.back()));
    isStatic &= total.isStatic();
    placement.positions.push_back(count);
    placement.low.push_back(low.back());
    placement.pads.append({low.back().getFactor(), high.back().getFactor()});
  }
  if (!isStatic) {
    low.push_back(0);
    high.push_back(0);
    placement.image = b.pad(image, low, high, padding);
    llvm::fill(placement.pads, 0);
  }
  return placement;
}

Value Placement::getOperand(TensorBuilder &b, ArrayRef<int64_t> strides) const {
  auto type = cast<RankedTensorType>(image.value.getType());
  Axes shape(type.getShape());
  for (auto [i, stride] : llvm::enumerate(strides))
    if (stride > 1)
      shape[i + 1] = ShapedType::kDynamic;
  if (type.getShape() == ArrayRef(shape))
    return image.value;
  return tensor::CastOp::create(b, type.clone(shape), image.value);
}
