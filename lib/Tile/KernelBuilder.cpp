//===- KernelBuilder.cpp - Tile-sized generics and their buffers ----------===//

#include "KernelBuilder.h"

#include "ingot/Nest/VectorLength.h"
#include "ingot/Schedule/VectorDemand.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::ingot;

/// A larger square would not stay in registers while it is transposed.
static constexpr int64_t kMaxTransposedLanes = 8;

/// A loop of a few possible lengths is unrolled if one of them has this many
/// turns.
static constexpr int64_t kTurnsToUnroll = 8;

static Extent countElements(ArrayRef<Axis> axes) {
  Extent count = 1;
  for (const Axis &axis : axes)
    count = count * axis.size;
  return count;
}

Access KernelBuilder::addRegisters(const Tile &tile, Type element,
                                   ArrayRef<Axis> axes) {
  auto type = MemRefType::get(countElements(axes).getFactor(), element);
  auto buffer = memref::AllocaOp::create(*this, type);
  if (target.scalable)
    buffer->setAttr(kRegistersAttrName, getUnitAttr());
  return tile.place(buffer, axes);
}

Access KernelBuilder::addScratch(const Tile &tile, Type element,
                                 ArrayRef<Axis> axes) {
  InsertionGuard guard(*this);
  setInsertionPoint(
      body.findAncestorOpInBlock(*getInsertionBlock()->getParentOp()));
  OpFoldResult size = countElements(axes).build(*this, getLoc());
  return tile.place(memref::AllocOp::create(*this, size, element), axes);
}

void KernelBuilder::addPrefetch(Value tensor, const Offset &position) {
  memref::PrefetchOp::create(*this, buffers.lookup(tensor),
                             position.buildValue(*this, getLoc()),
                             /*isWrite=*/false, /*localityHint=*/1,
                             /*isDataCache=*/true);
}

Value KernelBuilder::getConstant(Type type, double value) {
  return arith::ConstantOp::create(*this, getFloatAttr(type, value));
}

Value KernelBuilder::convertFloat(Value value, Type type) {
  return convertScalarToDtype(*this, getLoc(), value, type,
                              /*isUnsignedCast=*/false);
}

Value KernelBuilder::raiseMaximum(Value term, Value running) {
  if (target.isRISCV())
    return arith::MaxNumFOp::create(*this, term, running);
  return buildPlainMaximum(*this, getLoc(), term, running);
}

Value KernelBuilder::buildOperand(const Tile &tile, const Access &access,
                                  ArrayRef<int64_t> loops) {
  SmallVector<OpFoldResult> sizes;
  SmallVector<OpFoldResult> strides;
  for (int64_t loop : loops) {
    sizes.push_back(tile[loop].extent.build(*this, getLoc()));
    strides.push_back(access.strides[loop].build(*this, getLoc()));
  }
  return memref::ReinterpretCastOp::create(
      *this, buffers.lookupOrDefault(access.source),
      tile.locate(access).build(*this, getLoc()), sizes, strides);
}

/// Returns the loops of `tile` that a generic needs. Reduction loops that all
/// of `accesses` walk as one, as a convolution's columns and channels, become
/// one.
static SmallVector<int64_t> getGenericLoops(Tile &tile, int64_t vectorLoop,
                                            ArrayRef<Access> accesses) {
  SmallVector<int64_t> loops;
  for (int64_t loop : llvm::seq(tile.getNumLoops())) {
    if (tile[loop].extent == 1 && loop != vectorLoop)
      continue;
    int64_t outer = loops.empty() ? vectorLoop : loops.back();
    if (outer != vectorLoop && tile[outer].reduces && tile[loop].reduces &&
        llvm::all_of(accesses, [&](const Access &access) {
          return access.strides[outer] ==
                 access.strides[loop] * tile[loop].extent;
        })) {
      tile = tile.narrow(loop, 0, tile[outer].extent * tile[loop].extent);
      loops.pop_back();
    }
    loops.push_back(loop);
  }
  return loops;
}

static VectorAttr getVectorAttr(MLIRContext *context, const Tile &tile,
                                ArrayRef<int64_t> loops, VectorPlan plan) {
  const Span &vector = tile[plan.loop];
  if (vector.extent == 1)
    plan.lanes = plan.vectors = 1;
  int64_t block = plan.blockTerms;
  const Span *innermost = &tile[loops.back()];
  if (vector.reduces) {
    innermost = &vector;
    block *= plan.lanes;
    plan.unroll = plan.interleave = 1;
  } else if (!innermost->reduces) {
    plan.interleave = 1;
  } else if (std::optional<int64_t> steps = innermost->extent.getStatic()) {
    // A loop of two turns and a remainder is more code than no loop.
    if (*steps < 3 * plan.unroll)
      plan.unroll = llvm::alignTo(*steps, plan.interleave);
  } else if (!innermost->choices.empty() &&
             *llvm::max_element(innermost->choices) <
                 kTurnsToUnroll * plan.unroll) {
    plan.unroll = plan.interleave = 1;
  }
  // The row of a softmax down columns lies outside the vector loop.
  if (!innermost->reduces)
    for (int64_t loop : loops)
      innermost = tile[loop].reduces ? &tile[loop] : innermost;
  bool isLong = innermost->extent.getStatic().value_or(
                    innermost->choices.empty() ? block + 1 : 0) > block;
  return VectorAttr::get(context, llvm::find(loops, plan.loop) - loops.begin(),
                         plan.lanes, plan.vectors, plan.unroll, plan.interleave,
                         plan.blocksSums && innermost->reduces && isLong ? block
                                                                         : 0,
                         plan.group, plan.prefetch, plan.spread);
}

void KernelBuilder::addGeneric(const Tile &original, VectorPlan plan,
                               ArrayRef<Access> inputs,
                               ArrayRef<Access> outputs, ScalarBody build) {
  Tile tile = original;
  SmallVector<Access> accesses(inputs);
  llvm::append_range(accesses, outputs);
  SmallVector<int64_t> loops = getGenericLoops(tile, plan.loop, accesses);
  if (llvm::any_of(loops, [&](int64_t loop) { return tile[loop].extent == 0; }))
    return;

  SmallVector<Value> operands;
  SmallVector<AffineMap> maps;
  SmallVector<bool> isSized(loops.size());
  for (Access &access : accesses) {
    SmallVector<int64_t> axes;
    SmallVector<AffineExpr> indices;
    for (auto [index, loop] : llvm::enumerate(loops)) {
      // A loop that moves no buffer still needs an axis to give it its extent.
      if (access.source && (access.variesAlong(loop) ||
                            (&access == &accesses.back() && !isSized[index]))) {
        axes.push_back(loop);
        indices.push_back(getAffineDimExpr(index));
        isSized[index] = true;
      }
    }
    if (access.source) {
      operands.push_back(buildOperand(tile, access, axes));
      maps.push_back(AffineMap::get(loops.size(), 0, indices, getContext()));
    }
    // From here on only positions matter, and they go by the generic's loops.
    Shape strides;
    for (int64_t loop : loops)
      strides.push_back(access.strides[loop]);
    access = {access.source, tile.locate(access), strides};
  }

  auto iterators = llvm::map_to_vector(loops, [&](int64_t loop) {
    return tile[loop].reduces && tile[loop].extent != 1
               ? utils::IteratorType::reduction
               : utils::IteratorType::parallel;
  });
  auto generic = linalg::GenericOp::create(
      *this, ValueRange(operands).drop_back(outputs.size()),
      ValueRange(operands).take_back(outputs.size()), maps, iterators,
      [&](OpBuilder &inner, Location, ValueRange arguments) {
        InsertionGuard guard(*this);
        setInsertionPointToEnd(inner.getInsertionBlock());
        linalg::YieldOp::create(
            *this, build(buildElements(*this, getLoc(), accesses, arguments)));
      });
  if (isScalable(plan.lanes))
    plan.vectors = 1;
  plan.lanes =
      VectorDemand::of(generic, llvm::find(loops, plan.loop) - loops.begin())
          .fitLanes(plan.lanes, target);
  getIngotDialect(getContext())
      .getVectorAttrHelper()
      .setAttr(generic, getVectorAttr(getContext(), tile, loops, plan));
}

void KernelBuilder::addMap(const Tile &tile, VectorPlan plan,
                           ArrayRef<Access> inputs, ArrayRef<Access> outputs,
                           ScalarBody build) {
  // Scalable vectors make no square, and have a strided load instead.
  int64_t transposed =
      target.scalable ? -1 : findTransposedLoop(inputs, plan.loop);
  for (int64_t loop : llvm::seq(tile.getNumLoops()))
    if (loop != plan.loop && loop != transposed && tile[loop].extent != 1)
      return forEachTile(
          tile, {loop, 1}, Remainder::Iterations,
          [&](const Tile &row) { addMap(row, plan, inputs, outputs, build); });
  if (transposed >= 0) {
    plan.lanes = std::min(plan.lanes, kMaxTransposedLanes);
    plan.vectors = 1;
  }
  forEachTile(tile, {transposed, plan.lanes}, Remainder::Iterations,
              [&](const Tile &block) {
                addGeneric(block.reducing({}), plan, inputs, outputs, build);
              });
}

void KernelBuilder::addFill(const Tile &tile, VectorPlan plan,
                            const Access &output, Value scalar) {
  addGeneric(tile.reducing({}), plan, {}, output,
             [&](ValueRange) { return SmallVector<Value>{scalar}; });
}

void KernelBuilder::addPack(const Tile &tile, VectorPlan plan, int64_t width,
                            const Access &from, const Access &to) {
  // Left as they were, the spare lanes could hold subnormals, which are slow.
  Type element = getElementTypeOrSelf(to.source);
  if (tile[plan.loop].extent != width && !isScalable(plan.lanes)) {
    Value isPartial = arith::CmpIOp::create(
        *this, arith::CmpIPredicate::ne,
        tile[plan.loop].extent.buildValue(*this, getLoc()),
        arith::ConstantIndexOp::create(*this, width));
    addIf(isPartial, [&] {
      Value zero = arith::ConstantOp::create(*this, getZeroAttr(element));
      addMap(tile.narrow(plan.loop, 0, width), plan, {}, to,
             [&](ValueRange) { return SmallVector<Value>{zero}; });
    });
  }
  addMap(tile, plan, from, to, [&](ValueRange elements) {
    return SmallVector<Value>{convertFloat(elements[0], element)};
  });
}

void KernelBuilder::addTail(const Nest &nest, const Tile &tile, VectorPlan plan,
                            bool isRegisterTile, ArrayRef<Access> inputs,
                            function_ref<Value(ValueRange)> anchored) {
  SmallVector<Access> reads(inputs);
  reads.append(nest.tail.getAccesses());
  SmallVector<Access> writes;
  SmallVector<Value> results;
  for (const Element &write : nest.writes) {
    writes.push_back(write.access);
    results.push_back(write.scalar);
  }
  auto build = [&](ValueRange elements) {
    IRMapping mapping;
    if (anchored) {
      Value result = nest.anchor->getResult(0);
      mapping.map(result, convertFloat(anchored(elements),
                                       getElementTypeOrSelf(result)));
    }
    return nest.tail.build(
        *this, elements.slice(inputs.size(), nest.tail.reads.size()), results,
        mapping);
  };
  Tile resultTile = tile.only(nest.getResultLoops()).reducing({});
  if (isRegisterTile)
    addGeneric(resultTile, plan, reads, writes, build);
  else
    addMap(resultTile, plan, reads, writes, build);
}
