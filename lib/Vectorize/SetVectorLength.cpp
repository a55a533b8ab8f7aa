//===- SetVectorLength.cpp - From masks to a vector length ----------------===//
//
// Upstream's `llvm.intr.vp.*` ops cannot state an alignment, and without one
// LLVM assumes that of a whole vector. So the intrinsics are called by name.
//
//===----------------------------------------------------------------------===//

#include "ingot/Vectorize/Passes.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_SETVECTORLENGTHPASS
#include "ingot/Vectorize/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Returns how many lanes `mask` enables, if it is a scalable prefix.
static Value getMaskLength(Value mask) {
  auto prefix = mask.getDefiningOp<vector::CreateMaskOp>();
  return prefix && prefix.getType().getRank() == 1 &&
                 prefix.getType().isScalable()
             ? prefix->getOperand(0)
             : Value();
}

static bool isPoison(Value vector) {
  while (auto cast = vector.getDefiningOp<arith::BitcastOp>())
    vector = cast.getIn();
  return vector.getDefiningOp<ub::PoisonOp>();
}

/// Returns `stride` if `offsets` are `0, stride, 2 * stride, ...`.
static Value matchRamp(Value offsets) {
  auto product = offsets.getDefiningOp<arith::MulIOp>();
  if (!product || !product.getLhs().getDefiningOp<vector::StepOp>())
    return {};
  auto stride = product.getRhs().getDefiningOp<vector::BroadcastOp>();
  return stride && stride.getSource().getType().isIndex() ? stride.getSource()
                                                          : Value();
}

namespace {
/// Builds the intrinsics that stand for one op under a prefix mask.
class LengthBuilder {
public:
  LengthBuilder(Operation *op, Value mask, const LLVMTypeConverter &converter)
      : b(op->getLoc(), op), converter(converter),
        all(arith::ConstantOp::create(
            b, DenseElementsAttr::get(cast<VectorType>(mask.getType()), true))),
        length(arith::IndexCastUIOp::create(b, b.getI32Type(),
                                            getMaskLength(mask))) {}

  Value build(vector::MaskedLoadOp op) {
    return merge(access("vp.load", op.getType(), {},
                        getAddress(op.getBase(), op.getIndices())),
                 op.getPassThru());
  }

  Value build(vector::MaskedStoreOp op) {
    return access("vp.store", op.getVectorType(), op.getValueToStore(),
                  getAddress(op.getBase(), op.getIndices()));
  }

  Value build(vector::GatherOp op) {
    return merge(
        accessApart(op, "experimental.vp.strided.load", "vp.gather", {}),
        op.getPassThru());
  }

  Value build(vector::ScatterOp op) {
    return accessApart(op, "experimental.vp.strided.store", "vp.scatter",
                       op.getValueToStore());
  }

  Value build(arith::SelectOp op) {
    // LLVM would hoist a whole splat out of every loop, where it takes a group
    // of registers, and would leave the vector unit set for another type.
    if (op.getTrueValue().getDefiningOp<vector::BroadcastOp>())
      return buildMerge(op.getTrueValue(), op.getFalseValue());
    return merge(op.getTrueValue(), op.getFalseValue());
  }

private:
  /// These casts cancel those of the conversion to LLVM.
  Value castTo(Type type, Value value) {
    if (value.getType() == type)
      return value;
    return UnrealizedConversionCastOp::create(b, type, value).getResult(0);
  }
  Value toLLVM(Value value) {
    return castTo(converter.convertType(value.getType()), value);
  }

  Value getAddress(Value buffer, ValueRange indices) {
    return LLVM::getStridedElementPtr(
        b, b.getLoc(), converter, cast<MemRefType>(buffer.getType()),
        toLLVM(buffer), llvm::map_to_vector(indices, [&](Value index) {
          return toLLVM(index);
        }));
  }

  Value buildMerge(Value active, Value inactive) {
    Value lanes = toLLVM(active);
    return castTo(active.getType(),
                  LLVM::VPMergeMinOp::create(b, lanes.getType(), all, lanes,
                                             toLLVM(inactive), length));
  }
  Value merge(Value active, Value inactive) {
    return isPoison(inactive) ? active : buildMerge(active, inactive);
  }

  /// Stores `stored` if there is one, and otherwise loads a vector of `type`.
  Value access(StringRef intrinsic, VectorType type, Value stored,
               Value address, Value stride = {});

  template <typename Op>
  Value accessApart(Op op, StringRef strided, StringRef indexed, Value stored);

  int64_t getElementSize(VectorType type) {
    return llvm::divideCeil(
        converter.convertType(type.getElementType()).getIntOrFloatBitWidth(),
        8);
  }

  ImplicitLocOpBuilder b;
  const LLVMTypeConverter &converter;
  Value all;
  Value length;
};
} // namespace

Value LengthBuilder::access(StringRef intrinsic, VectorType type, Value stored,
                            Value address, Value stride) {
  SmallVector<Value> arguments;
  SmallVector<Type> results;
  if (stored)
    arguments.push_back(toLLVM(stored));
  else
    results.push_back(converter.convertType(type));
  SmallVector<Attribute> attributes(arguments.size(), b.getDictionaryAttr({}));
  attributes.push_back(b.getDictionaryAttr(
      b.getNamedAttr(LLVM::LLVMDialect::getAlignAttrName(),
                     b.getI64IntegerAttr(getElementSize(type)))));
  arguments.push_back(address);
  if (stride)
    arguments.push_back(stride);
  arguments.append({all, length});
  attributes.resize(arguments.size(), b.getDictionaryAttr({}));

  auto call = LLVM::CallIntrinsicOp::create(
      b, results, b.getStringAttr("llvm." + intrinsic), arguments,
      LLVM::FastmathFlagsAttr());
  call.setArgAttrsAttr(b.getArrayAttr(attributes));
  return stored ? Value() : castTo(type, call.getResult(0));
}

template <typename Op>
Value LengthBuilder::accessApart(Op op, StringRef strided, StringRef indexed,
                                 Value stored) {
  VectorType type = op.getVectorType();
  Value origin = getAddress(op.getBase(), op.getOffsets());
  if (Value stride = matchRamp(op.getIndices())) {
    Value bytes = arith::MulIOp::create(
        b, stride, arith::ConstantIndexOp::create(b, getElementSize(type)));
    return access(strided, type, stored, origin, toLLVM(bytes));
  }
  Value addresses =
      LLVM::GEPOp::create(b, type.clone(origin.getType()),
                          converter.convertType(type.getElementType()), origin,
                          toLLVM(op.getIndices()));
  return access(indexed, type, stored, addresses);
}

template <typename Op>
static void setLength(Op op, Value mask, const LLVMTypeConverter &converter) {
  if (!getMaskLength(mask) ||
      llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>))
    return;
  if (Value result = LengthBuilder(op, mask, converter).build(op))
    op->getResult(0).replaceAllUsesWith(result);
  op->erase();
}

namespace {
struct SetVectorLengthPass
    : ingot::impl::SetVectorLengthPassBase<SetVectorLengthPass> {
  void runOnOperation() override {
    LLVMTypeConverter converter(&getContext());
    getOperation().walk([&](Operation *op) {
      TypeSwitch<Operation *>(op)
          .Case<vector::MaskedLoadOp, vector::MaskedStoreOp, vector::GatherOp,
                vector::ScatterOp>([&](auto access) {
            setLength(access, access.getMask(), converter);
          })
          .Case([&](arith::SelectOp select) {
            setLength(select, select.getCondition(), converter);
          });
    });
  }
};
} // namespace
