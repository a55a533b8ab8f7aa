//===- Weights.cpp - The bytes behind a weight ----------------------------===//

#include "ingot/Dialect/Weights.h"

#include "ingot/Dialect/StridedSpan.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::ingot;

/// Data of at most this many bytes stays in the IR, where it can be read.
static constexpr size_t kInlineBytes = 64;

/// What each weight in a weights file is aligned to.
static constexpr uint64_t kFileAlignment = 64;

int64_t ingot::getElementBytes(Type element) {
  if (element.isIndex())
    return sizeof(int64_t);
  if (auto complex = dyn_cast<ComplexType>(element))
    return 2 * getElementBytes(complex.getElementType());
  return llvm::bit_ceil(llvm::divideCeil(element.getIntOrFloatBitWidth(), 8));
}

WeightAttr ingot::makeWeight(ElementsAttr elements) {
  auto type = cast<RankedTensorType>(elements.getType());
  Type element = type.getElementType();
  auto dense = dyn_cast<DenseElementsAttr>(elements);
  if (!dense)
    return WeightAttr::get(type.getContext(), type, elements, 0, {});

  int64_t size = getElementBytes(element);
  if (element.isIndex() || element.getIntOrFloatBitWidth() == 8 * size) {
    DenseI64ArrayAttr strides;
    if (dense.isSplat() && type.getNumElements() > 1)
      strides = DenseI64ArrayAttr::get(type.getContext(),
                                       SmallVector<int64_t>(type.getRank()));
    return WeightAttr::get(type.getContext(), type, dense, 0, strides);
  }

  SmallVector<char> bytes;
  auto append = [&](uint64_t bits) {
    for (int64_t i = 0; i < size; ++i)
      bytes.push_back(static_cast<char>(bits >> (8 * i)));
  };
  if (isa<FloatType>(element))
    for (const APFloat &value : dense.getValues<APFloat>())
      append(value.bitcastToAPInt().getZExtValue());
  else
    for (const APInt &value : dense.getValues<APInt>())
      append(element.isInteger(1) ? value.getZExtValue()
                                  : value.getSExtValue());
  return makeWeight(type, bytes);
}

WeightAttr ingot::makeWeight(RankedTensorType type, ArrayRef<char> bytes) {
  Type element = type.getElementType();
  int64_t bits = 8 * getElementBytes(element);
  if (!element.isIndex() && element.getIntOrFloatBitWidth() != bits)
    element = IntegerType::get(type.getContext(), bits);
  // MLIR keeps one element of a splat, which `makeWeight` above allows for.
  WeightAttr stored = makeWeight(
      DenseElementsAttr::getFromRawBuffer(type.clone(element), bytes));
  return WeightAttr::get(type.getContext(), type, stored.getData(), 0,
                         stored.getStrides());
}

SmallVector<int64_t> ingot::getWeightStrides(WeightAttr weight) {
  if (weight.getStrides())
    return llvm::to_vector(weight.getStrides().asArrayRef());
  return computeStrides(weight.getType().getShape());
}

static FailureOr<ArrayRef<char>> getBytes(Attribute data,
                                          std::optional<Location> loc) {
  if (auto dense = dyn_cast<DenseElementsAttr>(data))
    return dense.getRawData();
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(data)) {
    if (const AsmResourceBlob *blob = resource.getRawHandle().getBlob())
      return blob->getData();
    return emitOptionalError(
        loc, "the model does not hold the data of dense_resource<",
        resource.getRawHandle().getKey(),
        ">; was it elided when the model was saved?");
  }
  auto range = cast<FileBytesAttr>(data);
  auto file =
      getIngotDialect(data.getContext()).getWeightFiles().open(range.getFile());
  if (!file)
    return emitOptionalError(loc, llvm::toString(file.takeError()));
  auto offset = static_cast<size_t>(range.getOffset());
  auto size = static_cast<size_t>(range.getSize());
  if (offset > file->size() || size > file->size() - offset)
    return emitOptionalError(loc, "the weights file ", range.getFile(), " has ",
                             file->size(), " bytes, too few for ", size,
                             " at offset ", offset);
  return file->slice(offset, size);
}

FailureOr<ArrayRef<char>> ingot::getWeightData(WeightAttr weight,
                                               std::optional<Location> loc) {
  FailureOr<ArrayRef<char>> bytes = getBytes(weight.getData(), loc);
  RankedTensorType type = weight.getType();
  if (failed(bytes) || type.getNumElements() == 0)
    return bytes;
  auto [first, last] = StridedSpan::of(weight.getOffset(), type.getShape(),
                                       getWeightStrides(weight));
  int64_t count = std::ssize(*bytes) / getElementBytes(type.getElementType());
  if (first < 0 || last >= count)
    return emitOptionalError(loc, "a weight of type ", type, " needs elements ",
                             first, " to ", last, " of its data, which has ",
                             count);
  return bytes;
}

LogicalResult ingot::externalizeWeights(ModuleOp module, StringRef fileName,
                                        raw_ostream &os) {
  MLIRContext *context = module.getContext();
  DenseMap<Attribute, Attribute> moved;
  uint64_t written = 0;
  bool missing = false;

  AttrTypeReplacer replacer;
  replacer.addReplacement(
      [&](WeightAttr weight) -> std::pair<Attribute, WalkResult> {
        FailureOr<ArrayRef<char>> bytes =
            getWeightData(weight, module.getLoc());
        missing |= failed(bytes);
        if (failed(bytes) || (isa<DenseElementsAttr>(weight.getData()) &&
                              bytes->size() <= kInlineBytes))
          return {weight, WalkResult::skip()};
        Attribute &range = moved[weight.getData()];
        if (!range) {
          range = FileBytesAttr::get(
              context, StringAttr::get(context, fileName),
              static_cast<int64_t>(written), std::ssize(*bytes));
          uint64_t padded = llvm::alignTo(bytes->size(), kFileAlignment);
          os.write(bytes->data(), bytes->size())
              .write_zeros(padded - bytes->size());
          written += padded;
        }
        return {WeightAttr::get(context, weight.getType(), range,
                                weight.getOffset(), weight.getStrides()),
                WalkResult::skip()};
      });
  replacer.recursivelyReplaceElementsIn(module);
  return failure(missing);
}
