//===- VectorMemory.cpp - Vectors to and from strided buffers -------------===//

#include "VectorMemory.h"

#include "ingot/Nest/StoredBooleans.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::ingot;

Value ingot::spread(ImplicitLocOpBuilder &b, Value value, Lanes lanes) {
  if (isa<VectorType>(value.getType()) || lanes.count == 1)
    return value;
  return vector::BroadcastOp::create(b, lanes.getType(value.getType()), value);
}

Value ingot::buildRamp(ImplicitLocOpBuilder &b, const Extent &stride,
                       Lanes lanes) {
  Value steps = vector::StepOp::create(b, lanes.getType(b.getIndexType()));
  if (stride == 1)
    return steps;
  return arith::MulIOp::create(
      b, steps, spread(b, stride.buildValue(b, b.getLoc()), lanes));
}

static Value buildZero(ImplicitLocOpBuilder &b, Type type) {
  return arith::ConstantOp::create(b, b.getZeroAttr(type));
}

/// Returns what a load gives in its inactive lanes. A scalable load stops short
/// of them, and to fill them would take a second instruction.
static Value buildPassThrough(ImplicitLocOpBuilder &b, Type type, Lanes lanes) {
  return lanes.scalable ? ub::PoisonOp::create(b, type) : buildZero(b, type);
}

static Value fromStored(ImplicitLocOpBuilder &b, Value stored, Value buffer) {
  if (getElementTypeOrSelf(stored) == getElementTypeOrSelf(buffer))
    return stored;
  return arith::CmpIOp::create(b, arith::CmpIPredicate::ne, stored,
                               buildZero(b, stored.getType()));
}

static Value getMask(ImplicitLocOpBuilder &b, Lanes lanes) {
  if (lanes.mask)
    return lanes.mask;
  return arith::ConstantOp::create(
      b, DenseElementsAttr::get(VectorType::get(lanes.count, b.getI1Type()),
                                true));
}

/// Returns how many lanes are active, if those are a narrower vector. It needs
/// no mask, which makes a store many times slower before AVX-512.
static std::optional<int64_t> countNarrowerLanes(Lanes lanes) {
  auto mask =
      lanes.mask ? lanes.mask.getDefiningOp<vector::ConstantMaskOp>() : nullptr;
  if (!mask || !llvm::has_single_bit<uint64_t>(mask.getMaskDimSizes().front()))
    return std::nullopt;
  return mask.getMaskDimSizes().front();
}

static Value gatherFrom(ImplicitLocOpBuilder &b, Value buffer, Value origin,
                        Value offsets, Lanes lanes) {
  Value stored = asStored(b, buffer);
  auto type = cast<VectorType>(lanes.getType(getElementTypeOrSelf(stored)));
  Value mask = getMask(b, lanes);
  return fromStored(b,
                    vector::GatherOp::create(b, type, stored, origin, offsets,
                                             mask,
                                             buildPassThrough(b, type, lanes)),
                    buffer);
}

Value ingot::loadGathered(ImplicitLocOpBuilder &b, Value buffer,
                          Value positions, Lanes lanes) {
  return gatherFrom(b, buffer, buildZero(b, b.getIndexType()), positions,
                    lanes);
}

Value ingot::loadStrided(ImplicitLocOpBuilder &b, Value buffer, Value position,
                         const Extent &stride, Lanes lanes) {
  auto gather = [&] {
    return gatherFrom(b, buffer, position, buildRamp(b, stride, lanes), lanes);
  };
  if (lanes.count == 1 && stride != 0)
    return loadStrided(b, buffer, position, 0, lanes);
  if (stride.getFactor() == 1 && !stride.isStatic()) {
    // This is how a size that may be 1 broadcasts, and most often it does not.
    Value isUnit = arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                                         stride.buildValue(b, b.getLoc()),
                                         arith::ConstantIndexOp::create(b, 1));
    auto choice = scf::IfOp::create(
        b, lanes.getType(getElementTypeOrSelf(buffer)), isUnit,
        /*withElseRegion=*/true);
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(choice.thenBlock());
    scf::YieldOp::create(b, loadStrided(b, buffer, position, 1, lanes));
    b.setInsertionPointToStart(choice.elseBlock());
    scf::YieldOp::create(b, gather());
    return choice.getResult(0);
  }
  if (stride != 0 && stride != 1)
    return gather();

  Value stored = asStored(b, buffer);
  Type type = lanes.getType(getElementTypeOrSelf(stored));
  Value loaded;
  if (stride == 0)
    loaded = memref::LoadOp::create(b, stored, position);
  else if (std::optional<int64_t> count = countNarrowerLanes(lanes))
    loaded = vector::InsertStridedSliceOp::create(
        b,
        vector::LoadOp::create(
            b, VectorType::get(*count, getElementTypeOrSelf(type)), stored,
            position),
        buildZero(b, type), /*offsets=*/{0}, /*strides=*/{1});
  else if (lanes.mask)
    loaded = vector::MaskedLoadOp::create(b, type, stored, position, lanes.mask,
                                          buildPassThrough(b, type, lanes));
  else
    loaded = vector::LoadOp::create(b, type, stored, position);
  return fromStored(b, loaded, buffer);
}

void ingot::storeStrided(ImplicitLocOpBuilder &b, Value value, Value buffer,
                         Value position, const Extent &stride, Lanes lanes) {
  if (stride != 0)
    value = spread(b, value, lanes);
  else if (isa<VectorType>(value.getType()))
    value = vector::ExtractOp::create(b, value, 0);
  Value stored = asStored(b, buffer);
  if (stored != buffer) {
    auto vectorType = dyn_cast<VectorType>(value.getType());
    value = arith::ExtUIOp::create(
        b, vectorType ? Type(vectorType.clone(b.getI8Type())) : b.getI8Type(),
        value);
  }

  if (!isa<VectorType>(value.getType())) {
    memref::StoreOp::create(b, value, stored, position);
  } else if (stride != 1) {
    Value offsets = buildRamp(b, stride, lanes);
    vector::ScatterOp::create(b, Type(), stored, position, offsets,
                              getMask(b, lanes), value);
  } else if (std::optional<int64_t> count = countNarrowerLanes(lanes)) {
    Value active = vector::ExtractStridedSliceOp::create(
        b, value, /*offsets=*/{0}, /*sizes=*/{*count}, /*strides=*/{1});
    vector::StoreOp::create(b, active, stored, position);
  } else if (lanes.mask) {
    vector::MaskedStoreOp::create(b, stored, position, lanes.mask, value);
  } else {
    vector::StoreOp::create(b, value, stored, position);
  }
}

void ingot::transposeVectors(ImplicitLocOpBuilder &b,
                             MutableArrayRef<Value> rows) {
  // Each round swaps the two off-diagonal quarters of every square of twice
  // `half` elements, which keeps all but the widest shuffles within 128 bits.
  int64_t size = std::ssize(rows);
  for (int64_t half = size / 2; half >= 1; half /= 2) {
    SmallVector<int64_t> upper;
    SmallVector<int64_t> lower;
    for (int64_t lane : llvm::seq(size)) {
      upper.push_back((lane & half) != 0 ? size + lane - half : lane);
      lower.push_back(upper.back() + half);
    }
    for (int64_t row : llvm::seq(size)) {
      if ((row & half) != 0)
        continue;
      Value first =
          vector::ShuffleOp::create(b, rows[row], rows[row + half], upper);
      rows[row + half] =
          vector::ShuffleOp::create(b, rows[row], rows[row + half], lower);
      rows[row] = first;
    }
  }
}
