//===- PinSplats.cpp - Make constant vectors just before their loop -------===//

#include "ingot/Vectorize/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_PINSPLATSPASS
#include "ingot/Vectorize/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// The choice of lanes leaves any polynomial room for this many coefficients. A
/// pinned one can only spill, so more are left for LLVM to keep or to remake.
static constexpr size_t kMaxPinnedAddends = 3;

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

static void pinAddends(Operation *loop, Block &body) {
  if (!body.getOps<LoopLikeOpInterface>().empty())
    return;
  llvm::MapVector<std::pair<FloatAttr, Type>, SmallVector<OpOperand *>> addends;
  // With a constant factor, the instruction overwrites its addend or the other
  // factor, so it needs a new vector in any case.
  for (math::FmaOp fma : body.getOps<math::FmaOp>())
    if (FloatAttr addend = getScalableSplat(fma.getC());
        addend && !getScalableSplat(fma.getA()) &&
        !getScalableSplat(fma.getB()))
      addends[{addend, fma.getType()}].push_back(&fma.getCMutable());
  if (addends.size() > kMaxPinnedAddends)
    return;
  for (auto &[splat, uses] : addends) {
    Value pinned = buildPinned(loop, splat.first, splat.second);
    for (OpOperand *use : uses)
      use->set(pinned);
  }
}

namespace {
struct PinSplatsPass : ingot::impl::PinSplatsPassBase<PinSplatsPass> {
  void runOnOperation() override {
    getOperation().walk(
        [](scf::ForOp loop) { pinAddends(loop, *loop.getBody()); });
    getOperation().walk([](scf::WhileOp loop) {
      pinAddends(loop, *loop.getAfterBody());
      for (OpOperand &init : loop.getInitsMutable())
        if (FloatAttr value = getScalableSplat(init.get()))
          init.set(buildPinned(loop, value, init.get().getType()));
    });
  }
};
} // namespace
