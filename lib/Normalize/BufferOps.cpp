//===- BufferOps.cpp - Ops on memrefs become ops on tensors ---------------===//

#include "BufferOps.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// Each method returns whether it has done the work of its op.
struct BufferOpRaiser {
  ImplicitLocOpBuilder &b;
  BufferContents &contents;

  /// Lets `result`, of whatever kind, be `value`.
  bool define(Value result, Value value) {
    if (isa<MemRefType>(result.getType()))
      contents.write(result, value);
    else
      result.replaceAllUsesWith(value);
    return true;
  }
  bool defineEmpty(Value result, ValueRange sizes) {
    return define(
        result, tensor::EmptyOp::create(
                    b, BufferContents::getValueType(result.getType()), sizes));
  }

  bool raiseCopy(Value source, Value target);
  bool raiseLoad(Value result, Value base, ValueRange indices, Value mask = {},
                 Value others = {});
  bool raiseStore(Value vector, Value base, ValueRange indices,
                  Value mask = {});
  bool raise(memref::GetGlobalOp op);
  bool raise(memref::ReallocOp op);
  bool raise(bufferization::MaterializeInDestinationOp op);
  bool raise(DestinationStyleOpInterface op);
};
} // namespace

bool BufferOpRaiser::raiseCopy(Value source, Value target) {
  Value from = contents.read(source);
  return define(
      target,
      linalg::CopyOp::create(b, from, contents.read(target)).getResult(0));
}

/// Returns the map of a transfer between `vector` and the last axes of `base`.
static AffineMapAttr getLastAxesMap(Value base, Value vector) {
  return AffineMapAttr::get(vector::getTransferMinorIdentityMap(
      cast<ShapedType>(base.getType()), cast<VectorType>(vector.getType())));
}

static ArrayAttr getNoneInBounds(Builder &b, Value vector) {
  return b.getBoolArrayAttr(
      SmallVector<bool>(cast<VectorType>(vector.getType()).getRank(), false));
}

bool BufferOpRaiser::raiseLoad(Value result, Value base, ValueRange indices,
                               Value mask, Value others) {
  Value zero = arith::ConstantOp::create(
      b, cast<TypedAttr>(b.getZeroAttr(getElementTypeOrSelf(result))));
  Value lanes = vector::TransferReadOp::create(
      b, result.getType(), contents.read(base), indices,
      getLastAxesMap(base, result), zero, mask, getNoneInBounds(b, result));
  return define(result,
                mask ? arith::SelectOp::create(b, mask, lanes, others) : lanes);
}

bool BufferOpRaiser::raiseStore(Value vector, Value base, ValueRange indices,
                                Value mask) {
  Value tensor = contents.read(base);
  return define(base, vector::TransferWriteOp::create(
                          b, tensor.getType(), vector, tensor, indices,
                          getLastAxesMap(base, vector), mask,
                          getNoneInBounds(b, vector))
                          .getResult());
}

bool BufferOpRaiser::raise(memref::GetGlobalOp op) {
  auto global = SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
      op, op.getNameAttr());
  ElementsAttr elements = global ? global.getConstantInitValue() : nullptr;
  return elements &&
         define(op, arith::ConstantOp::create(b, cast<TypedAttr>(elements)));
}

bool BufferOpRaiser::raise(memref::ReallocOp op) {
  Value old = contents.read(op.getSource());
  Value size = op.getDynamicResultSize();
  defineEmpty(op, size ? ValueRange(size) : ValueRange());
  Value grown = contents.read(op);
  Value oldSize = b.createOrFold<tensor::DimOp>(old, 0);
  OpFoldResult kept = b.createOrFold<arith::MinSIOp>(
      oldSize, b.createOrFold<tensor::DimOp>(grown, 0));
  OpFoldResult zero = b.getIndexAttr(0);
  OpFoldResult one = b.getIndexAttr(1);
  Value head = tensor::ExtractSliceOp::create(b, old, zero, kept, one);
  return define(op,
                tensor::InsertSliceOp::create(b, head, grown, zero, kept, one));
}

bool BufferOpRaiser::raise(bufferization::MaterializeInDestinationOp op) {
  if (!op.getResult())
    return raiseCopy(op.getSource(), op.getDest());
  return define(
      op.getResult(),
      linalg::CopyOp::create(b, op.getSource(), op.getDest()).getResult(0));
}

bool BufferOpRaiser::raise(DestinationStyleOpInterface op) {
  if (!op.hasPureBufferSemantics())
    return false;
  SmallVector<Value> operands = llvm::map_to_vector(
      op->getOperands(), [&](Value value) { return contents.read(value); });
  SmallVector<Type> types = llvm::map_to_vector(op.getDpsInits().getTypes(),
                                                BufferContents::getValueType);
  Operation *copy = clone(b, op, types, operands);
  for (auto [init, result] : llvm::zip(op.getDpsInits(), copy->getResults()))
    define(init, result);
  return true;
}

bool ingot::raiseBufferOp(ImplicitLocOpBuilder &b, BufferContents &contents,
                          Operation *op) {
  BufferOpRaiser raiser{b, contents};
  return TypeSwitch<Operation *, bool>(op)
      .Case<memref::DeallocOp, bufferization::DeallocTensorOp>(
          [](Operation *) { return true; })
      .Case<memref::AllocOp, memref::AllocaOp>([&](auto alloc) {
        return raiser.defineEmpty(alloc, alloc.getDynamicSizes());
      })
      .Case([&](bufferization::AllocTensorOp alloc) {
        return alloc.getCopy()
                   ? raiser.define(alloc, alloc.getCopy())
                   : raiser.defineEmpty(alloc, alloc.getDynamicSizes());
      })
      .Case<bufferization::ToBufferOp, bufferization::ToTensorOp,
            bufferization::CloneOp>([&](Operation *) {
        return raiser.define(op->getResult(0),
                             contents.read(op->getOperand(0)));
      })
      .Case([&](memref::DimOp dim) {
        return raiser.define(
            dim, tensor::DimOp::create(b, contents.read(dim.getSource()),
                                       dim.getIndex()));
      })
      .Case([&](memref::LoadOp load) {
        return raiser.define(
            load, tensor::ExtractOp::create(b, contents.read(load.getMemref()),
                                            load.getIndices()));
      })
      .Case([&](memref::StoreOp store) {
        return raiser.define(
            store.getMemref(),
            tensor::InsertOp::create(b, store.getValue(),
                                     contents.read(store.getMemref()),
                                     store.getIndices()));
      })
      .Case([&](memref::CopyOp copy) {
        return raiser.raiseCopy(copy.getSource(), copy.getTarget());
      })
      .Case([&](vector::TransferReadOp read) {
        auto copy = cast<vector::TransferReadOp>(read->clone());
        copy.getBaseMutable().assign(contents.read(read.getBase()));
        return raiser.define(read.getResult(), b.insert(copy)->getResult(0));
      })
      .Case([&](vector::LoadOp load) {
        return raiser.raiseLoad(load, load.getBase(), load.getIndices());
      })
      .Case([&](vector::MaskedLoadOp load) {
        return raiser.raiseLoad(load, load.getBase(), load.getIndices(),
                                load.getMask(), load.getPassThru());
      })
      .Case([&](vector::StoreOp store) {
        return raiser.raiseStore(store.getValueToStore(), store.getBase(),
                                 store.getIndices());
      })
      .Case([&](vector::MaskedStoreOp store) {
        return raiser.raiseStore(store.getValueToStore(), store.getBase(),
                                 store.getIndices(), store.getMask());
      })
      .Case<memref::GetGlobalOp, memref::ReallocOp,
            bufferization::MaterializeInDestinationOp,
            DestinationStyleOpInterface>(
          [&](auto known) { return raiser.raise(known); })
      .Default([](Operation *) { return false; });
}
