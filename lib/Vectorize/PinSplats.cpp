//===- PinSplats.cpp - Decide where constant vectors are made -------------===//

#include "GroupPressure.h"
#include "ingot/Vectorize/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_PINSPLATSPASS
#include "GroupPressure.h"
#include "ingot/Vectorize/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Returns the f32 or f64 in every lane of a scalable `vector`. A zero does not
/// count, as LLVM remakes that wherever it is needed.
static FloatAttr getScalableSplat(Value vector) {
  auto type = dyn_cast<VectorType>(vector.getType());
  if (!type || !type.isScalable() ||
      !isa<Float32Type, Float64Type>(type.getElementType()))
    return {};
  if (auto broadcast = vector.getDefiningOp<vector::BroadcastOp>())
    vector = broadcast.getSource();
  APFloat value(0.0);
  if (!matchPattern(vector, m_ConstantFloat(&value)) || value.isPosZero())
    return {};
  return FloatAttr::get(type.getElementType(), value);
}

/// Builds a vector of `value` that LLVM can neither see through nor move up.
static Value buildPinned(Operation *loop, FloatAttr value, Type type) {
  ImplicitLocOpBuilder b(loop->getLoc(), loop);
  Value scalar = arith::ConstantOp::create(b, value);
  auto pin = LLVM::InlineAsmOp::create(
      b, scalar.getType(), scalar, /*asm_string=*/"", /*constraints=*/"=f,0",
      /*has_side_effects=*/true, /*is_align_stack=*/false,
      LLVM::tailcallkind::TailCallKind::None, LLVM::AsmDialectAttr(),
      ArrayAttr());
  return vector::BroadcastOp::create(b, type, pin.getRes());
}

/// Makes the constant that `use` takes anew, at the length of `mask`. As that
/// changes from turn to turn, LLVM cannot hoist it.
static void remakeAtUse(OpOperand &use, Value mask) {
  ImplicitLocOpBuilder b(use.getOwner()->getLoc(), use.getOwner());
  Type type = use.get().getType();
  Value scalar = arith::ConstantOp::create(b, getScalableSplat(use.get()));
  Value splat = vector::BroadcastOp::create(b, type, scalar);
  use.set(
      arith::SelectOp::create(b, mask, splat, ub::PoisonOp::create(b, type)));
}

static void placeSplats(Operation *loop, Block &body) {
  llvm::MapVector<std::pair<FloatAttr, Type>, SmallVector<OpOperand *>> addends;
  // An instruction takes one scalar. With two constants it needs a new vector
  // to overwrite in any case.
  SmallVector<OpOperand *> remade;
  for (Operation &op : body) {
    if (!isa<math::FmaOp, arith::SelectOp>(op))
      continue;
    OpOperand &last = op.getOpOperand(2);
    FloatAttr value = getScalableSplat(last.get());
    if (value && llvm::any_of(op.getOperands().take_front(2), getScalableSplat))
      remade.push_back(&last);
    else if (value && isa<math::FmaOp>(op))
      addends[{value, last.get().getType()}].push_back(&last);
  }

  // An addend that is remade passes through a group too. Without a length of
  // the loop's own, LLVM may hoist it after all, so it had better place them
  // all.
  auto masks = body.getOps<vector::CreateMaskOp>();
  int64_t room = addends.empty() ? 0 : countFreeGroups(body);
  if (room < std::ssize(addends))
    room = masks.empty() ? 0 : room - 1;
  for (auto &[splat, uses] : addends) {
    if (room-- <= 0) {
      remade.append(uses);
      continue;
    }
    Value pinned = buildPinned(loop, splat.first, splat.second);
    for (OpOperand *use : uses)
      use->set(pinned);
  }

  if (masks.empty())
    return;
  vector::CreateMaskOp mask = *masks.begin();
  for (OpOperand *use : remade)
    if (mask->isBeforeInBlock(use->getOwner()) &&
        mask.getType().getShape() ==
            cast<VectorType>(use->get().getType()).getShape())
      remakeAtUse(*use, mask);
}

namespace {
struct PinSplatsPass : ingot::impl::PinSplatsPassBase<PinSplatsPass> {
  void runOnOperation() override {
    getOperation().walk(
        [](scf::ForOp loop) { placeSplats(loop, *loop.getBody()); });
    getOperation().walk([](scf::WhileOp loop) {
      placeSplats(loop, *loop.getAfterBody());
      for (OpOperand &init : loop.getInitsMutable())
        if (FloatAttr value = getScalableSplat(init.get()))
          init.set(buildPinned(loop, value, init.get().getType()));
    });
  }
};
} // namespace
