//===- BlockMemory.cpp - A thread's loads and stores ----------------------===//

#include "BlockBuilder.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Nest/StoredBooleans.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace mlir;
using namespace mlir::ingot;

/// Returns how many of `count` elements of `source` one access can move, from a
/// position that is a multiple of `multiple`.
static int64_t getAccessWidth(Value source, int64_t count, int64_t multiple) {
  int64_t widest = std::max<int64_t>(
      kGpuAccessBytes / getElementBytes(getElementTypeOrSelf(source)), 1);
  return std::gcd(std::gcd(widest, count), multiple);
}

static Scalars loadAligned(BlockBuilder &b, Value source, const Index &position,
                           int64_t count, int64_t width) {
  Value buffer = asStored(b, b.getBuffer(source));
  Type stored = getElementTypeOrSelf(buffer);
  Scalars elements;
  for (int64_t first = 0; first < count; first += width) {
    Value at = (position + first).build(b);
    if (width == 1) {
      elements.push_back(memref::LoadOp::create(b, buffer, at));
      continue;
    }
    auto load =
        vector::LoadOp::create(b, VectorType::get(width, stored), buffer, at);
    load.setAlignment(width * getElementBytes(stored));
    for (int64_t lane : llvm::seq(width))
      elements.push_back(vector::ExtractOp::create(b, load, lane));
  }
  if (stored != getElementTypeOrSelf(source))
    for (Value &element : elements)
      element = arith::CmpIOp::create(b, arith::CmpIPredicate::ne, element,
                                      b.getConstant(stored, 0));
  return elements;
}

static void storeAligned(BlockBuilder &b, Value source, const Index &position,
                         Scalars elements, int64_t width) {
  Value buffer = asStored(b, b.getBuffer(source));
  Type stored = getElementTypeOrSelf(buffer);
  if (stored != getElementTypeOrSelf(source))
    for (Value &element : elements)
      element = arith::ExtUIOp::create(b, stored, element);
  for (int64_t first = 0; first < std::ssize(elements); first += width) {
    Value at = (position + first).build(b);
    if (width == 1) {
      memref::StoreOp::create(b, elements[first], buffer, at);
      continue;
    }
    Value vector =
        vector::FromElementsOp::create(b, VectorType::get(width, stored),
                                       ArrayRef(elements).slice(first, width));
    vector::StoreOp::create(b, vector, buffer, at)
        .setAlignment(width * getElementBytes(stored));
  }
}

Scalars BlockBuilder::loadAt(Value source, const Index &position,
                             int64_t count) {
  return loadAligned(*this, source, position, count,
                     getAccessWidth(source, count, position.getMultiple()));
}

void BlockBuilder::storeAt(Value source, const Index &position,
                           ValueRange elements) {
  storeAligned(
      *this, source, position, elements,
      getAccessWidth(source, std::ssize(elements), position.getMultiple()));
}

Run BlockBuilder::getRun(const Nest &nest, Indices at, int64_t loop,
                         int64_t lanes) {
  Run run{std::move(at), loop, lanes, {}, {}};
  for (int64_t axis : llvm::seq(nest.getNumLoops())) {
    const Index &index = run.at[axis];
    if (index.getStatic() == 0 && axis != loop)
      continue;
    Index size = getSizes(nest, axis).front();
    run.guard = both(run.guard, isLess(index, size));
    if (axis == loop && index.getHigh() + lanes > size.getLow() &&
        std::gcd(index.getMultiple(), size.getMultiple()) % lanes != 0)
      run.left = size - index;
  }
  return run;
}

Value BlockBuilder::isPresent(const Run &run, int64_t lane) {
  return run.left && lane > 0 ? both(run.guard, isLess(lane, *run.left))
                              : run.guard;
}

Index BlockBuilder::locate(const Access &access, ArrayRef<Index> at) {
  // The offset comes last, as it may be the only term that needs 64 bits.
  Index position;
  for (auto [index, stride] : llvm::zip_equal(at, access.strides))
    if (index.getStatic() != 0)
      position = position + index * getIndex(stride);
  return position + getIndex(access.offset);
}

Value BlockBuilder::isUnpadded(const Access &access, ArrayRef<Index> at) {
  Value guard;
  for (const Bound &bound : access.bounds) {
    Index position = bound.start;
    for (auto [index, step] : llvm::zip_equal(at, bound.steps))
      position = position + index * step;
    guard = both(guard, isInside(position, bound.size));
  }
  return guard;
}

namespace {
/// How a run of elements can move together.
struct WideAccess {
  /// The elements in one access. If this is 1, each moves by itself.
  int64_t width = 1;
  /// What the run time must confirm, beyond that the run exists.
  Value test;
};
} // namespace

static WideAccess planWideAccess(BlockBuilder &b, const Access &access,
                                 const Run &run, const Index &first) {
  const Extent &stride = access.strides[run.loop];
  if (stride.getFactor() != 1 ||
      llvm::any_of(access.bounds, [&](const Bound &bound) {
        return bound.steps[run.loop] != 0;
      }))
    return {};
  // A position of 32 bits has no run-time factor, so a test would gain little.
  WideAccess wide{getAccessWidth(access.source, run.lanes,
                                 first.isNarrow() ? first.getMultiple() : 0),
                  {}};
  if (wide.width == 1)
    return wide;
  wide.test = b.both({}, b.isEqual(first % wide.width, 0));
  // This is how a size that may be 1 broadcasts, and most often it does not.
  wide.test = b.both(wide.test, b.isEqual(b.getIndex(stride), 1));
  if (run.left)
    wide.test = b.both(wide.test, b.isLess(run.lanes - 1, *run.left));
  return wide;
}

Scalars BlockBuilder::load(const Access &access, const Run &run) {
  Index first = locate(access, run.at);
  Index stride = getIndex(access.strides[run.loop]);
  Scalars elements;
  if (!access.source) {
    for (int64_t lane : llvm::seq(run.lanes))
      elements.push_back((first + stride * lane).build(*this));
    return elements;
  }

  Value filler = arith::ConstantOp::create(
      *this, access.padding ? access.padding
                            : getZeroAttr(getElementTypeOrSelf(access.source)));
  auto loadLane = [&](int64_t lane) {
    Indices at = run.at;
    at[run.loop] = at[run.loop] + lane;
    Value exists = isPresent(run, lane);
    return choose(
               both(exists, isUnpadded(access, at)),
               [&] { return loadAt(access.source, first + stride * lane); },
               [&] { return Scalars{filler}; })
        .front();
  };
  if (stride.getStatic() == 0 && access.bounds.empty()) {
    elements.assign(run.lanes, loadLane(0));
    for (int64_t lane : llvm::seq<int64_t>(1, run.left ? run.lanes : 1))
      elements[lane] = select(isPresent(run, lane), elements[lane], filler);
    return elements;
  }
  auto loadEach = [&]() -> Scalars {
    return llvm::map_to_vector(llvm::seq(run.lanes), loadLane);
  };
  WideAccess wide = planWideAccess(*this, access, run, first);
  if (wide.width == 1)
    return loadEach();
  return choose(
      both(both(run.guard, isUnpadded(access, run.at)), wide.test),
      [&] {
        return loadAligned(*this, access.source, first, run.lanes, wide.width);
      },
      [&] { return wide.test ? loadEach() : Scalars(run.lanes, filler); });
}

void BlockBuilder::store(const Access &access, const Run &run,
                         ValueRange elements) {
  addIf(run.guard, [&] {
    Run present = run;
    present.guard = {};
    Index first = locate(access, run.at);
    auto storeEach = [&] {
      Index stride = getIndex(access.strides[run.loop]);
      for (int64_t lane : llvm::seq(run.lanes))
        addIf(isPresent(present, lane), [&] {
          storeAt(access.source, first + stride * lane, elements[lane]);
        });
    };
    WideAccess wide = planWideAccess(*this, access, run, first);
    if (wide.width == 1)
      return storeEach();
    addIf(
        wide.test,
        [&] {
          storeAligned(*this, access.source, first, elements, wide.width);
        },
        storeEach);
  });
}
