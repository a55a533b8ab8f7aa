//===- WeightPacking.cpp - Arrange weights as kernels read them -----------===//

#include "ingot/Dialect/Weights.h"

#include <cstring>

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// Streams a weight as panels of `width` elements of its last axis, in which
/// each `group` rows are interleaved. A weight that is not packed is a single
/// panel.
class PanelWriter {
public:
  PanelWriter(WeightAttr weight, const char *data, raw_ostream &os)
      : shape(weight.getType().getShape()), strides(getWeightStrides(weight)),
        elementBytes(getElementBytes(weight.getType().getElementType())),
        origin(data + (weight.getOffset() * elementBytes)), os(os) {
    while (shape.size() < 2) {
      shape.insert(shape.begin(), 1);
      strides.insert(strides.begin(), 1);
    }
    auto panels =
        dyn_cast_if_present<PanelsAttr>(weight.getType().getEncoding());
    width = panels ? panels.getWidth() : shape.back();
    group = panels ? panels.getGroup() : 1;
  }

  void write() {
    for (int64_t column = 0; column < shape.back(); column += width) {
      columns = std::min(width, shape.back() - column);
      rows.assign(group * width * elementBytes, 0);
      writeRows(0, origin + (column * strides.back() * elementBytes));
    }
  }

private:
  void writeRows(size_t axis, const char *from) {
    int64_t step = strides[axis] * elementBytes;
    if (axis + 2 < shape.size()) {
      for (int64_t i = 0; i < shape[axis]; ++i)
        writeRows(axis + 1, from + (i * step));
      return;
    }
    for (int64_t first = 0; first < shape[axis]; first += group) {
      int64_t count = std::min(group, shape[axis] - first);
      if (count < group)
        llvm::fill(rows, 0);
      for (int64_t i = 0; i < count; ++i)
        copyRow(from + ((first + i) * step), rows.data() + (i * elementBytes));
      os.write(rows.data(), rows.size());
    }
  }

  void copyRow(const char *from, char *to) {
    if (strides.back() == 1 && group == 1)
      std::memcpy(to, from, columns * elementBytes);
    // With a constant size, each copy is one move and not a call.
    else if (elementBytes == sizeof(float))
      gather(from, to, sizeof(float));
    else if (elementBytes == 1)
      gather(from, to, 1);
    else
      gather(from, to, elementBytes);
  }

  void gather(const char *from, char *to, int64_t size) const {
    int64_t step = strides.back() * size;
    for (int64_t i = 0; i < columns; ++i)
      std::memcpy(to + (i * group * size), from + (i * step), size);
  }

  SmallVector<int64_t> shape;
  SmallVector<int64_t> strides;
  int64_t elementBytes;
  const char *origin;
  raw_ostream &os;
  int64_t width;
  int64_t group;
  /// How much of the current panel's width holds elements.
  int64_t columns = 0;
  SmallVector<char> rows;
};
} // namespace

int64_t ingot::getPackedBytes(WeightAttr weight) {
  RankedTensorType type = weight.getType();
  SmallVector<int64_t> shape(type.getShape());
  if (auto panels = dyn_cast_if_present<PanelsAttr>(type.getEncoding())) {
    if (shape.size() < 2)
      shape.insert(shape.begin(), 1);
    shape.back() = llvm::alignTo(shape.back(), panels.getWidth());
    shape.end()[-2] = llvm::alignTo(shape.end()[-2], panels.getGroup());
  }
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
