//===- Decompose.cpp - What softmax, norms and attention mean -------------===//

#include "ingot/Raise/Decompose.h"

#include "Generics.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Raise/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_DECOMPOSEPASS
#include "ingot/Raise/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// Builds generics over one set of loops. A tensor has an axis for every loop,
/// or for all but one.
class LoopNest {
public:
  struct Input {
    Value tensor;
    std::optional<int64_t> without = std::nullopt;
  };
  using Body = function_ref<Value(ValueRange elements)>;

  LoopNest(OpBuilder &b, Location loc, Shape loops)
      : b(b), loc(loc), loops(std::move(loops)) {}

  /// Builds a tensor of what `body` gives for the elements of `inputs`.
  Value map(ArrayRef<Input> inputs, Type type, Body body) {
    return build(
        inputs, {buildEmpty(b, loc, loops, type)},
        [&](ValueRange elements) { return body(elements.drop_back()); });
  }

  /// Reduces what `body` gives along the loop `axis`, with `CombinerT`.
  template <typename CombinerT>
  Value reduce(ArrayRef<Input> inputs, int64_t axis, FloatAttr initial,
               Body body) {
    Shape shape = loops;
    shape.erase(shape.begin() + axis);
    Value seed = arith::ConstantOp::create(b, loc, initial);
    Value empty = buildEmpty(b, loc, shape, seed.getType());
    Value filled = linalg::FillOp::create(b, loc, seed, empty).getResult(0);
    return build(inputs, {filled, axis}, [&](ValueRange elements) {
      return CombinerT::create(b, loc, elements.back(),
                               body(elements.drop_back()));
    });
  }

  Value sum(ArrayRef<Input> inputs, int64_t axis, Type type, Body body) {
    return reduce<arith::AddFOp>(inputs, axis, b.getFloatAttr(type, 0), body);
  }

private:
  Value build(ArrayRef<Input> inputs, Input output, Body body) {
    AffineMap identity = b.getMultiDimIdentityMap(loops.size());
    SmallVector<AffineMap> maps;
    for (const Input &operand :
         llvm::concat<const Input>(inputs, ArrayRef(output)))
      maps.push_back(operand.without ? identity.dropResult(*operand.without)
                                     : identity);
    SmallVector<utils::IteratorType> iterators(loops.size(),
                                               utils::IteratorType::parallel);
    if (output.without)
      iterators[*output.without] = utils::IteratorType::reduction;
    return linalg::GenericOp::create(
               b, loc, output.tensor.getType(),
               llvm::map_to_vector(inputs, [](Input i) { return i.tensor; }),
               output.tensor, maps, iterators,
               [&](OpBuilder &b, Location loc, ValueRange elements) {
                 linalg::YieldOp::create(b, loc, body(elements));
               })
        .getResult(0);
  }

  OpBuilder &b;
  Location loc;
  Shape loops;
};
} // namespace

static Value buildSoftmax(OpBuilder &b, Location loc, Value x, int64_t axis,
                          bool isLog) {
  Type storage = getElementTypeOrSelf(x);
  Type type = getAccumulatorType(storage);
  auto shifted = [&](ValueRange elements) -> Value {
    return arith::SubFOp::create(
        b, loc, buildFloatCast(b, loc, elements[0], type), elements[1]);
  };
  auto exp = [&](ValueRange elements) -> Value {
    return math::ExpOp::create(b, loc, shifted(elements));
  };

  LoopNest nest(b, loc, getShape(x));
  Value max = nest.reduce<arith::MaximumFOp>(
      {{x}}, axis,
      b.getFloatAttr(type, -std::numeric_limits<double>::infinity()),
      [&](ValueRange e) { return buildFloatCast(b, loc, e[0], type); });
  Value sum = nest.sum({{x}, {max, axis}}, axis, type, exp);
  return nest.map({{x}, {max, axis}, {sum, axis}}, storage, [&](ValueRange e) {
    Value y = isLog ? shifted(e) : exp(e);
    if (isLog)
      y = arith::SubFOp::create(b, loc, y, math::LogOp::create(b, loc, e[2]));
    else
      y = arith::DivFOp::create(b, loc, y, e[2]);
    return buildFloatCast(b, loc, y, storage);
  });
}

static Value buildNorm(OpBuilder &b, NormOp op) {
  Location loc = op.getLoc();
  Value x = op.getInput();
  auto axis = static_cast<int64_t>(op.getAxis());
  Type storage = getElementTypeOrSelf(x);
  Type type = getAccumulatorType(storage);
  Value count = b.createOrFold<arith::IndexCastOp>(
      loc, b.getI64Type(), Extent::of(x, axis).buildValue(b, loc));
  Value length = b.createOrFold<arith::SIToFPOp>(loc, type, count);
  Value epsilon = arith::ConstantOp::create(
      b, loc, b.getFloatAttr(type, op.getEpsilon().convertToDouble()));
  auto deviation = [&](ValueRange elements) -> Value {
    Value element = buildFloatCast(b, loc, elements[0], type);
    if (!op.getCentered())
      return element;
    return arith::SubFOp::create(
        b, loc, element, arith::DivFOp::create(b, loc, elements[1], length));
  };

  LoopNest nest(b, loc, getShape(x));
  SmallVector<LoopNest::Input> inputs{{x}};
  if (op.getCentered()) {
    Value sum = nest.sum(inputs, axis, type, [&](ValueRange e) {
      return buildFloatCast(b, loc, e[0], type);
    });
    inputs.push_back({sum, axis});
  }
  Value squares = nest.sum(inputs, axis, type, [&](ValueRange e) {
    Value d = deviation(e);
    return arith::MulFOp::create(b, loc, d, d);
  });
  inputs.push_back({squares, axis});
  return nest.map(inputs, storage, [&](ValueRange e) {
    Value d = deviation(e);
    Value moment = arith::DivFOp::create(b, loc, e.back(), length);
    Value root = math::SqrtOp::create(
        b, loc, arith::AddFOp::create(b, loc, moment, epsilon));
    return buildFloatCast(b, loc, arith::DivFOp::create(b, loc, d, root),
                          storage);
  });
}

/// The first chunk is the whole row, and the others are empty.
static SmallVector<Value> buildSummary(OpBuilder &b, SummarizeOp op) {
  Location loc = op.getLoc();
  Value x = op.getInput();
  auto axis = static_cast<int64_t>(op.getAxis());
  FloatType type = getAccumulatorType(getElementTypeOrSelf(x));
  auto constant = [&](FloatAttr value) -> Value {
    return arith::ConstantOp::create(b, loc, value);
  };
  FloatAttr zero = b.getFloatAttr(type, 0);
  auto element = [&](ValueRange e) {
    Value wide = buildFloatCast(b, loc, e[0], type);
    return e.size() == 1
               ? wide
               : arith::SubFOp::create(b, loc, wide, e[1]).getResult();
  };
  auto square = [&](ValueRange e) -> Value {
    Value d = element(e);
    return arith::MulFOp::create(b, loc, d, d);
  };

  LoopNest nest(b, loc, getShape(x));
  SmallVector<Value> ofRows;
  if (op.getStatistics() == Statistics::Exponentials) {
    APFloat lowest = APFloat::getLargest(type.getFloatSemantics(), true);
    Value max = nest.reduce<arith::MaxNumFOp>(
        {{x}}, axis, b.getFloatAttr(type, lowest), element);
    ofRows = {max, nest.sum({{x}, {max, axis}}, axis, type, [&](ValueRange e) {
                return math::ExpOp::create(b, loc, element(e));
              })};
  } else if (op.getStatistics() == Statistics::Squares) {
    ofRows = {nest.sum({{x}}, axis, type, square)};
  } else {
    Value count = nest.sum({{x}}, axis, type, [&](ValueRange) {
      return constant(b.getFloatAttr(type, 1));
    });
    Value mean = nest.sum({{x}, {count, axis}}, axis, type, [&](ValueRange e) {
      return arith::DivFOp::create(b, loc, element(e.take_front()), e[1]);
    });
    ofRows = {count, mean, nest.sum({{x}, {mean, axis}}, axis, type, element),
              nest.sum({{x}, {mean, axis}}, axis, type, square)};
  }

  // An empty chunk has no count and no sums, and any maximum or mean will do.
  LoopNest chunks(b, loc, getShape(op.getSummary().front()));
  Value center = op.getStatistics() == Statistics::Exponentials ? ofRows[0]
                 : op.getStatistics() == Statistics::Moments    ? ofRows[1]
                                                                : Value();
  return llvm::map_to_vector(ofRows, [&](Value statistic) {
    return chunks.map({{statistic, axis}}, type, [&](ValueRange e) -> Value {
      if (statistic == center)
        return e[0];
      Value chunk = linalg::IndexOp::create(b, loc, axis);
      Value isFirst =
          arith::CmpIOp::create(b, loc, arith::CmpIPredicate::eq, chunk,
                                Extent(0).buildValue(b, loc));
      return arith::SelectOp::create(b, loc, isFirst, e[0], constant(zero));
    });
  });
}

static Value buildAttention(OpBuilder &b, AttentionOp op) {
  Location loc = op.getLoc();
  Type type = op.getBody()->getArgument(0).getType();
  auto multiply = [&](ValueRange elements) -> Value {
    Value lhs = buildFloatCast(b, loc, elements[0], type);
    return arith::MulFOp::create(b, loc, lhs,
                                 buildFloatCast(b, loc, elements[1], type));
  };
  // The loops are the batch, queries, keys, and in a contraction the features.
  int64_t keys = op.getType().getRank() - 1;
  int64_t queries = keys - 1;
  int64_t features = keys + 1;
  Shape scoreShape = getShape(op.getQuery());
  scoreShape.back() = Extent::of(op.getKey(), queries);
  auto contractWith = [&](Value vectors) {
    Shape loops = scoreShape;
    loops.push_back(getShape(vectors).back());
    return LoopNest(b, loc, loops);
  };

  SmallVector<LoopNest::Input> inputs{
      {contractWith(op.getKey())
           .sum({{op.getQuery(), keys}, {op.getKey(), queries}}, features, type,
                multiply)}};
  for (Value extra : op.getExtras())
    inputs.push_back({extra});
  Value scores =
      LoopNest(b, loc, scoreShape).map(inputs, type, [&](ValueRange elements) {
        IRMapping mapping;
        mapping.map(op.getBody()->getArguments(), elements);
        for (Operation &step : op.getBody()->without_terminator())
          b.clone(step, mapping);
        return mapping.lookupOrDefault(
            op.getBody()->getTerminator()->getOperand(0));
      });
  Value weights = buildSoftmax(b, loc, scores, keys, /*isLog=*/false);
  if (op.getNanAsZero())
    weights = LoopNest(b, loc, scoreShape)
                  .map({{weights}}, type, [&](ValueRange elements) {
                    return arith::MaxNumFOp::create(
                        b, loc, elements[0],
                        arith::ConstantOp::create(b, loc, b.getZeroAttr(type)));
                  });
  Value result = contractWith(op.getValue())
                     .sum({{weights, features}, {op.getValue(), queries}}, keys,
                          type, multiply);
  return buildTensorCast(b, loc, result, op.getType().getElementType());
}

LogicalResult ingot::decompose(RewriterBase &rewriter, Operation *op) {
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(op);
  if (auto summarize = dyn_cast<SummarizeOp>(op)) {
    SmallVector<Value> summary = buildSummary(rewriter, summarize);
    for (auto [statistic, type] :
         llvm::zip_equal(summary, op->getResultTypes()))
      statistic =
          rewriter.createOrFold<tensor::CastOp>(op->getLoc(), type, statistic);
    rewriter.replaceOp(op, summary);
    return success();
  }
  Value result;
  if (auto softmax = dyn_cast<SoftmaxOp>(op))
    result =
        buildSoftmax(rewriter, op->getLoc(), softmax.getInput(),
                     static_cast<int64_t>(softmax.getAxis()), softmax.getLog());
  else if (auto norm = dyn_cast<NormOp>(op))
    result = buildNorm(rewriter, norm);
  else if (auto attention = dyn_cast<AttentionOp>(op))
    result = buildAttention(rewriter, attention);
  else
    return failure();
  rewriter.replaceOp(op, rewriter.createOrFold<tensor::CastOp>(
                             op->getLoc(), op->getResult(0).getType(), result));
  return success();
}

namespace {
struct DecomposePass : ingot::impl::DecomposePassBase<DecomposePass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](Operation *op) { (void)decompose(rewriter, op); });
  }
};
} // namespace
