//===- Jitter.cpp - Exact sums, and rounding on demand --------------------===//

#include "ingot/Analysis/Combiner.h"
#include "ingot/Analysis/InputDependence.h"
#include "ingot/Analysis/View.h"
#include "ingot/Check/Passes.h"
#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <cmath>

namespace mlir::ingot {
#define GEN_PASS_DEF_JITTERPASS
#include "ingot/Check/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// How far a sum moves, in roundings of the sum of its terms' magnitudes. A
/// reordered sum errs by about one of those, and Winograd's by about ten.
static constexpr double kSumRoundings = 32;

/// Less than two could be lost in rounding the result.
static constexpr double kElementRoundings = 2;

/// 2^64 over the golden ratio, which spreads consecutive indices evenly.
static constexpr auto kHashFactor = static_cast<int64_t>(0x9E3779B97F4A7C15);

/// Returns the largest relative error of one rounding to `type`.
static double getRounding(Type type) {
  return std::ldexp(
      1.0, -static_cast<int>(cast<FloatType>(type).getFPMantissaWidth()));
}

static Value castFloat(ImplicitLocOpBuilder &b, Value x, Type type) {
  return convertScalarToDtype(b, b.getLoc(), x, type, /*isUnsignedCast=*/false);
}

/// Builds a bit that looks random, from the position in `rank` loops.
static Value buildCoin(ImplicitLocOpBuilder &b, int64_t rank) {
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(b, value, 64);
  };
  Value hash = constant(1);
  for (int64_t loop : llvm::seq(rank)) {
    Value index = arith::IndexCastOp::create(b, b.getI64Type(),
                                             linalg::IndexOp::create(b, loop));
    hash = arith::AddIOp::create(b, hash, index);
    hash = arith::MulIOp::create(b, hash, constant(kHashFactor));
    hash = arith::XOrIOp::create(b, hash,
                                 arith::ShRUIOp::create(b, hash, constant(32)));
  }
  return arith::CmpIOp::create(b, arith::CmpIPredicate::slt, hash, constant(0));
}

namespace {
class Jitterer {
public:
  explicit Jitterer(Value amount) : amount(amount) {}

  void widenSum(linalg::GenericOp op, Value term, bool moves);
  void moveResults(linalg::GenericOp op);
  void moveInput(BlockArgument input);

private:
  Value buildMoved(ImplicitLocOpBuilder &b, int64_t rank, Value exact,
                   Value magnitude, double share, Type type);

  Value amount;
};
} // namespace

/// Builds `exact`, moved by a `share` of `magnitude`, and rounded to `type`.
/// Both are f64, in the body of a generic of `rank` loops.
Value Jitterer::buildMoved(ImplicitLocOpBuilder &b, int64_t rank, Value exact,
                           Value magnitude, double share, Type type) {
  using Predicate = arith::CmpFPredicate;
  auto constant = [&](double value) -> Value {
    return arith::ConstantOp::create(b, b.getF64FloatAttr(value));
  };
  Value first = arith::ConstantIndexOp::create(b, 0);
  Value step = tensor::ExtractOp::create(b, amount, first);
  Value coin = buildCoin(b, rank);
  Value up = constant(share);
  step = arith::MulFOp::create(
      b, step, arith::SelectOp::create(b, coin, up, constant(-share)));
  Value moved = arith::AddFOp::create(
      b, exact, arith::MulFOp::create(b, step, magnitude));
  // An infinity counts as whole, and so does whatever is near overflow in f32.
  Value isFraction = arith::CmpFOp::create(b, Predicate::ONE, magnitude,
                                           math::FloorOp::create(b, magnitude));
  // Adding 0 would lose the sign of a zero.
  Value moves = arith::AndIOp::create(
      b, isFraction, arith::CmpFOp::create(b, Predicate::ONE, moved, exact));
  return castFloat(b, arith::SelectOp::create(b, moves, moved, exact), type);
}

/// Builds a generic with a result of `element`, whose elements `build` makes of
/// those of `inputs`.
static Value
buildMap(ImplicitLocOpBuilder &b, ValueRange inputs, Type element,
         function_ref<Value(ImplicitLocOpBuilder &, ValueRange)> build) {
  Shape shape = getShape(inputs.front());
  Value empty = buildEmpty(b, b.getLoc(), shape, element);
  return linalg::GenericOp::create(
             b, empty.getType(), inputs, empty,
             SmallVector<AffineMap>(inputs.size() + 1,
                                    b.getMultiDimIdentityMap(shape.size())),
             SmallVector<utils::IteratorType>(shape.size(),
                                              utils::IteratorType::parallel),
             [&](OpBuilder &inside, Location loc, ValueRange elements) {
               ImplicitLocOpBuilder body(loc, inside);
               linalg::YieldOp::create(body, build(body, elements));
             })
      .getResult(0);
}

void Jitterer::widenSum(linalg::GenericOp op, Value term, bool moves) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Type narrow = term.getType();
  Type wide = b.getF64Type();
  Value init = op.getDpsInits().front();
  Value start = buildMap(b, init, wide, [&](auto &body, ValueRange x) {
    return castFloat(body, x.front(), wide);
  });
  Value zero = arith::ConstantOp::create(b, b.getZeroAttr(wide));
  Value empty = buildEmpty(b, b.getLoc(), getShape(init), wide);
  Value zeros = linalg::FillOp::create(b, zero, empty).getResult(0);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.push_back(op.getIndexingMapsArray().back());

  auto sums = linalg::GenericOp::create(
      b, TypeRange{start.getType(), zeros.getType()}, op.getInputs(),
      ValueRange{start, zeros}, maps, op.getIteratorTypesArray(),
      [&](OpBuilder &inside, Location loc, ValueRange elements) {
        ImplicitLocOpBuilder body(loc, inside);
        IRMapping mapping;
        mapping.map(op.getRegionInputArgs(), elements);
        Value accumulator = op.getRegionOutputArgs().front();
        for (Operation &scalar : op.getBody()->without_terminator())
          if (!llvm::is_contained(scalar.getOperands(), accumulator))
            body.clone(scalar, mapping);
        auto widen = [&](Value x) {
          return castFloat(body, mapping.lookupOrDefault(x), wide);
        };
        // A product of two narrow floats is exact in a wide one.
        Value exact;
        if (auto product = term.getDefiningOp<arith::MulFOp>()) {
          Value lhs = widen(product.getLhs());
          exact = arith::MulFOp::create(body, lhs, widen(product.getRhs()));
        } else {
          exact = widen(term);
        }
        Value sum = arith::AddFOp::create(body, elements.end()[-2], exact);
        Value magnitude = arith::AddFOp::create(
            body, elements.back(), math::AbsFOp::create(body, exact));
        linalg::YieldOp::create(body, ValueRange{sum, magnitude});
      });

  // The tuned path sums narrower types in f32.
  double share = kSumRoundings *
                 std::min(getRounding(narrow), getRounding(b.getF32Type()));
  auto type = cast<RankedTensorType>(op.getResult(0).getType());
  Value result =
      buildMap(b, sums.getResults(), narrow, [&](auto &body, ValueRange x) {
        return moves
                   ? buildMoved(body, type.getRank(), x[0], x[1], share, narrow)
                   : castFloat(body, x[0], narrow);
      });
  op.getResult(0).replaceAllUsesWith(
      View::of(result).buildAs(b, b.getLoc(), type));
  op.erase();
}

void Jitterer::moveResults(linalg::GenericOp op) {
  Operation *yield = op.getBody()->getTerminator();
  ImplicitLocOpBuilder b(op.getLoc(), yield);
  for (OpOperand &result : yield->getOpOperands()) {
    Type type = result.get().getType();
    if (!isa<FloatType>(type))
      continue;
    Value exact = castFloat(b, result.get(), b.getF64Type());
    result.set(buildMoved(b, op.getNumLoops(), exact, exact,
                          kElementRoundings * getRounding(type), type));
  }
}

void Jitterer::moveInput(BlockArgument input) {
  auto uses = llvm::to_vector(llvm::make_pointer_range(input.getUses()));
  auto b = OpBuilder::atBlockBegin(input.getOwner());
  Value copy = View::of(input).buildCopy(b, input.getLoc());
  moveResults(copy.getDefiningOp<linalg::GenericOp>());
  // Sizes are compared as values, so they must still come from the input.
  for (OpOperand *use : uses)
    if (!isa<tensor::DimOp>(use->getOwner()))
      use->set(copy);
}

/// Returns what `op` adds up, if it is a sum of floats.
static Value findTerm(linalg::GenericOp op) {
  if (op.getNumResults() != 1 || op.getNumReductionLoops() == 0)
    return {};
  Value updated = op.getBody()->getTerminator()->getOperand(0);
  std::optional<Combiner> sum =
      Combiner::match(updated, op.getRegionOutputArgs().front());
  return sum && sum->isFloatSum() && updated.hasOneUse() ? sum->getTerm()
                                                         : Value();
}

/// Returns whether `op` is elementwise, and does more than move and choose.
static bool roundsElements(linalg::GenericOp op) {
  return op.getNumReductionLoops() == 0 &&
         llvm::any_of(*op.getBody(), [](Operation &scalar) {
           return isa<arith::AddFOp, arith::SubFOp, arith::MulFOp,
                      arith::DivFOp>(scalar) ||
                  isa<math::MathDialect>(scalar.getDialect());
         });
}

static Value addJitterInput(ModuleOp module, func::FuncOp entry) {
  Builder b(module);
  auto type = RankedTensorType::get(1, b.getF64Type());
  Value input = entry.front().addArgument(type, entry.getLoc());
  entry.setType(b.getFunctionType(entry.front().getArgumentTypes(),
                                  entry.getResultTypes()));
  auto attribute = getIngotDialect(b.getContext()).getInterfaceAttrHelper();
  if (InterfaceAttr interface = attribute.getAttr(module)) {
    SmallVector<Attribute> ports(interface.getInputs().getValue());
    ports.push_back(PortAttr::get(
        b.getContext(), b.getStringAttr("ingot.jitter"), type, nullptr));
    attribute.setAttr(module,
                      InterfaceAttr::get(b.getContext(), b.getArrayAttr(ports),
                                         interface.getOutputs(),
                                         interface.getDimensions()));
  }
  return input;
}

namespace {
struct JitterPass : ingot::impl::JitterPassBase<JitterPass> {
  void runOnOperation() override {
    auto entry = getOperation().lookupSymbol<func::FuncOp>("main");
    if (!entry || entry.isExternal() || entry.getArgAttrsAttr()) {
      emitError(getOperation().getLoc(),
                "expected an imported function called 'main'");
      return signalPassFailure();
    }
    auto nonpositive =
        getIngotDialect(&getContext()).getNonpositiveAttrHelper();
    entry.walk([&](math::ExpOp op) {
      if (nonpositive.isAttrPresent(op))
        nonpositive.removeAttr(op);
    });
    InputDependence dependence(entry);
    SmallVector<std::pair<linalg::GenericOp, bool>> generics;
    entry.walk([&](linalg::GenericOp op) {
      generics.emplace_back(op, dependence.isComputedBy(op));
    });

    Jitterer jitterer(addJitterInput(getOperation(), entry));
    for (auto [op, moves] : generics) {
      if (Value term = findTerm(op))
        jitterer.widenSum(op, term, moves);
      else if (moves && roundsElements(op))
        jitterer.moveResults(op);
    }
    for (BlockArgument input : entry.getArguments().drop_back())
      if (auto type = dyn_cast<RankedTensorType>(input.getType());
          type && isa<FloatType>(type.getElementType()))
        jitterer.moveInput(input);
  }
};
} // namespace
