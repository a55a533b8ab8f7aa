//===- WeightPacking.cpp - Arrange weights as kernels read them -----------===//

#include "ingot/Dialect/Weights.h"

#include <cstring>

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// Streams a weight as panels of `width` elements of its last axis. A weight
/// that is not packed is a single panel.
class PanelWriter {
public:
  PanelWriter(WeightAttr weight, const char *data, raw_ostream &os)
      : shape(weight.getType().getShape()), strides(getWeightStrides(weight)),
        elementBytes(getElementBytes(weight.getType().getElementType())),
        origin(data + (weight.getOffset() * elementBytes)), os(os) {
    if (shape.empty()) {
      shape.push_back(1);
      strides.push_back(1);
    }
    auto panels =
        dyn_cast_if_present<PanelsAttr>(weight.getType().getEncoding());
    width = panels ? panels.getWidth() : shape.back();
  }

  void write() {
    for (int64_t column = 0; column < shape.back(); column += width) {
      columns = std::min(width, shape.back() - column);
      row.assign(width * elementBytes, 0);
      writeRows(0, origin + (column * strides.back() * elementBytes));
    }
  }

private:
  void writeRows(size_t axis, const char *from) {
    if (axis + 1 < shape.size()) {
      for (int64_t i = 0; i < shape[axis]; ++i)
        writeRows(axis + 1, from + (i * strides[axis] * elementBytes));
      return;
    }
    int64_t step = strides.back() * elementBytes;
    if (step == elementBytes)
      std::memcpy(row.data(), from, columns * elementBytes);
    else if (elementBytes == sizeof(float))
      // With a constant size, each copy is one move and not a call.
      gather(from, step, sizeof(float));
    else
      gather(from, step, elementBytes);
    os.write(row.data(), row.size());
  }

  void gather(const char *from, int64_t step, int64_t size) {
    for (int64_t i = 0; i < columns; ++i)
      std::memcpy(row.data() + (i * size), from + (i * step), size);
  }

  SmallVector<int64_t> shape;
  SmallVector<int64_t> strides;
  int64_t elementBytes;
  const char *origin;
  raw_ostream &os;
  int64_t width;
  /// How much of the current panel's width holds elements.
  int64_t columns = 0;
  SmallVector<char> row;
};
} // namespace

int64_t ingot::getPackedBytes(WeightAttr weight) {
  RankedTensorType type = weight.getType();
  SmallVector<int64_t> shape(type.getShape());
  if (auto panels = dyn_cast_if_present<PanelsAttr>(type.getEncoding()))
    shape.back() = llvm::alignTo(shape.back(), panels.getWidth());
  return ShapedType::getNumElements(shape) *
         getElementBytes(type.getElementType());
}

LogicalResult ingot::writePacked(WeightAttr weight, Location loc,
                                 raw_ostream &os) {
  FailureOr<ArrayRef<char>> data = getWeightData(weight, loc);
  if (failed(data))
    return failure();
  PanelWriter(weight, data->data(), os).write();
  return success();
}
