//===- Tables.cpp - Tables as inputs of a generic -------------------------===//

#include "Tables.h"

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Normalize/DeadOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::ingot;

/// A table of this size stays in the first cache of any target, so a second
/// look-up could only slow it.
static constexpr int64_t kSmallTableBytes = 16 << 10;

static void appendInt32(Bytes &bytes, int64_t value) {
  auto narrow = std::bit_cast<std::array<char, sizeof(int32_t)>>(
      static_cast<int32_t>(value));
  bytes.append(narrow.begin(), narrow.end());
}

void StoredTable::narrowIndices() {
  Bytes narrow;
  for (size_t at = 0; at < values.bytes.size(); at += sizeof(int64_t)) {
    int64_t index = 0;
    std::memcpy(&index, &values.bytes[at], sizeof(index));
    if (!llvm::isInt<32>(index))
      return;
    appendInt32(narrow, index);
  }
  values.type = IntegerType::get(type.getContext(), 32);
  values.bytes = std::move(narrow);
}

void StoredTable::shareRows(size_t rowAxes) {
  Table starts{llvm::to_vector(ArrayRef(values.loops).take_front(rowAxes)),
               llvm::to_vector(ArrayRef(values.sizes).take_front(rowAxes)),
               IntegerType::get(type.getContext(), 32),
               {}};
  size_t rowBytes = values.bytes.size() / llvm::product_of(starts.sizes);
  int64_t elementBytes = getElementBytes(values.type);
  DenseMap<StringRef, int64_t> seen;
  Bytes distinct;
  for (size_t at = 0; at < values.bytes.size(); at += rowBytes) {
    StringRef row(&values.bytes[at], rowBytes);
    auto [entry, isNew] =
        seen.try_emplace(row, std::ssize(distinct) / elementBytes);
    if (isNew)
      distinct.append(row.begin(), row.end());
    appendInt32(starts.bytes, entry->second);
  }
  if (2 * (distinct.size() + starts.bytes.size()) > values.bytes.size())
    return;
  values.bytes = std::move(distinct);
  rowStarts = std::move(starts);
}

StoredTable::StoredTable(Table table, size_t rowAxes)
    : type(table.type), values(std::move(table)) {
  if (type.isIndex())
    narrowIndices();
  if (rowAxes != 0 && getBytes() > kSmallTableBytes)
    shareRows(rowAxes);
}

Value StoredTable::read(ImplicitLocOpBuilder &b, linalg::GenericOp op) const {
  auto store = [&](const Table &table, ArrayRef<int64_t> shape) {
    OpBuilder before(op);
    return WeightOp::create(
        before, b.getLoc(),
        makeWeight(RankedTensorType::get(shape, table.type), table.bytes));
  };
  auto lookUp = [&](const Table &table) {
    return addInput(op, store(table, table.sizes), table.loops);
  };
  auto toIndex = [&](Value integer) -> Value {
    return arith::IndexCastOp::create(b, b.getIndexType(), integer);
  };

  Value element;
  if (rowStarts.bytes.empty()) {
    element = lookUp(values);
  } else {
    Offset position;
    position += Extent::of(toIndex(lookUp(rowStarts)));
    SmallVector<int64_t> strides = computeStrides(values.sizes);
    for (size_t axis : llvm::seq(rowStarts.loops.size(), values.loops.size()))
      position +=
          Extent::of(
              linalg::IndexOp::create(b, values.loops[axis]).getResult()) *
          strides[axis];
    element = tensor::ExtractOp::create(
        b,
        store(values, std::ssize(values.bytes) / getElementBytes(values.type)),
        position.buildValue(b, b.getLoc()));
  }
  return element.getType() == type ? element : toIndex(element);
}

Value ingot::addInput(linalg::GenericOp op, Value tensor,
                      ArrayRef<int64_t> loops) {
  int64_t index = op.getNumDpsInputs();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.insert(maps.begin() + index,
              AffineMap::getMultiDimMapWithTargets(
                  op.getNumLoops(), llvm::to_vector_of<unsigned>(loops),
                  op.getContext()));
  op.setIndexingMapsAttr(Builder(op).getAffineMapArrayAttr(maps));
  op.getInputsMutable().append(tensor);
  return op.getBody()->insertArgument(index, getElementTypeOrSelf(tensor),
                                      op.getLoc());
}

void ingot::pruneGeneric(linalg::GenericOp op) {
  eraseDeadOps(op);
  for (int64_t index : llvm::reverse(llvm::seq(op.getNumDpsInputs())))
    if (op.getBody()->getArgument(index).use_empty() &&
        op.canOpOperandsBeDropped(op.getDpsInputOperand(index)))
      eraseInput(op, index);
}
