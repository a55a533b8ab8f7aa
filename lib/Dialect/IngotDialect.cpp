//===- IngotDialect.cpp - The dialect and its attributes ------------------===//

#include "ingot/Dialect/IngotDialect.h"

#include "ingot/Dialect/IngotOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ingot;

#include "ingot/Dialect/IngotDialect.cpp.inc"
#include "ingot/Dialect/IngotEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "ingot/Dialect/IngotAttrs.cpp.inc"

namespace {
struct IngotInliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const final {
    return true;
  }
};
} // namespace

void IngotDialect::initialize() {
  registerAttributes();
  addOperations<
#define GET_OP_LIST
#include "ingot/Dialect/IngotOps.cpp.inc"
      >();
  addInterfaces<IngotInliner>();
}

void IngotDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "ingot/Dialect/IngotAttrs.cpp.inc"
      >();
}

LogicalResult PanelsAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 int64_t width, int64_t group) {
  if (width < 1)
    return emitError() << "expected a positive width, found " << width;
  if (group < 1)
    return emitError() << "expected a positive group, found " << group;
  return success();
}

LogicalResult WeightAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 RankedTensorType type, Attribute data,
                                 int64_t offset, DenseI64ArrayAttr strides) {
  if (!type.hasStaticShape() || !type.getElementType().isIntOrIndexOrFloat())
    return emitError() << "expected a static tensor of numbers, found " << type;
  if (!isa<DenseIntOrFPElementsAttr, DenseResourceElementsAttr, FileBytesAttr>(
          data))
    return emitError() << "expected dense, dense_resource or #ingot.file_bytes "
                          "data, found "
                       << data;
  if (strides && strides.size() != type.getRank())
    return emitError() << "expected " << type.getRank() << " strides, found "
                       << strides.size();
  if (type.getEncoding() && type.getRank() == 0)
    return emitError() << "expected an axis to cut into panels, found " << type;
  return success();
}

LogicalResult
InterfaceAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                      ArrayAttr inputs, ArrayAttr outputs,
                      ArrayAttr dimensions) {
  if (!llvm::all_of(inputs, llvm::IsaPred<PortAttr>) ||
      !llvm::all_of(outputs, llvm::IsaPred<PortAttr>) ||
      !llvm::all_of(dimensions, llvm::IsaPred<DimensionAttr>))
    return emitError() << "expected two arrays of #ingot.port and one of "
                          "#ingot.dimension";
  for (PortAttr input : inputs.getAsRange<PortAttr>()) {
    ArrayRef<int64_t> indices;
    if (input.getDimensions())
      indices = input.getDimensions();
    if (indices.size() != input.getType().getNumDynamicDims() ||
        llvm::any_of(indices, [&](size_t i) { return i >= dimensions.size(); }))
      return emitError() << "expected one of the " << dimensions.size()
                         << " dimensions for each dynamic axis of " << input;
  }
  return success();
}

LogicalResult
ScheduleAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                     KernelKind kind, int64_t vectorLoop, int64_t lanes,
                     int64_t vectors, int64_t rowLoop, int64_t rows,
                     int64_t unroll, int64_t taskRows, int64_t taskColumns,
                     bool byColumns, bool pack, bool prefetch, int64_t threads,
                     int64_t group, int64_t panelWidth, int64_t taskDepth,
                     int64_t patchHeight, int64_t patchWidth) {
  if (std::min({lanes, vectors, rows, unroll, taskRows, taskColumns, threads,
                group, patchHeight, patchWidth}) < 1 ||
      std::min(panelWidth, taskDepth) < 0)
    return emitError() << "expected positive tile and task sizes";
  if (rowLoop >= 0 && rowLoop == vectorLoop)
    return emitError() << "expected two different loops, found " << rowLoop
                       << " twice";
  return success();
}

LogicalResult VectorAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 int64_t loop, int64_t lanes, int64_t vectors,
                                 int64_t unroll, int64_t interleave,
                                 int64_t block, int64_t group, bool prefetch,
                                 bool spread) {
  if (std::min({lanes, vectors, unroll, interleave, group}) < 1 || loop < 0 ||
      block < 0)
    return emitError() << "expected positive counts";
  if (unroll % interleave != 0)
    return emitError() << "expected `interleave` to divide `unroll`, found "
                       << interleave << " and " << unroll;
  return success();
}
