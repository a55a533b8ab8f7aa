//===- CenterBytes.cpp - Activations as dot products take them ------------===//
//
// A contraction reads each activation once for every panel of columns, and a
// convolution also for every tap. So the zero point is taken out, and the byte
// widened, where the activation is made: in an op that fusion then appends to
// its producer.
//
//===----------------------------------------------------------------------===//

#include "WeightZeroPoints.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/Weights.h"
#include "ingot/Fuse/Passes.h"
#include "ingot/Nest/ByteProduct.h"
#include "ingot/Normalize/DeadOps.h"
#include "ingot/Target/Target.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_CENTERBYTESPASS
#include "ingot/Fuse/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// One way to center a tensor.
struct Centering {
  View view;
  Block *block;
  bool toBytes;
  bool isUnsigned;
  int64_t zeroPoint;
  std::optional<View> storedZeroPoint;
  bool operator==(const Centering &) const = default;
};

/// For each source, what has been made of it. Queries, keys and values share an
/// input.
using CenteredTensors =
    DenseMap<Value, SmallVector<std::pair<Centering, Value>, 0>>;

/// Rewrites one contraction.
class ByteCenterer {
public:
  ByteCenterer(linalg::GenericOp op, const Nest &nest,
               const ByteProduct &product, CenteredTensors &known)
      : b(op.getLoc(), op), op(op), nest(nest), product(product), known(known),
        input(product.input), operand(*op.getMatchingOpOperand(
                                  cast<BlockArgument>(input.read.scalar))) {}

  void run(const Target &target);

private:
  /// Builds a generic over the axes of the first input, whose own map is left
  /// out of `maps`. `body` gets their elements, and the zero point as an i32.
  Value buildMap(SmallVector<Value> inputs, SmallVector<AffineMap> maps,
                 Type element, function_ref<Value(ValueRange, Value)> body);
  Value buildCentered(Value tensor, ArrayRef<int64_t> order);
  std::optional<int64_t> centerPadding(tensor::PadOp pad) const;
  std::optional<int64_t> findDepthAxis();
  void prepareGroups(int64_t depthAxis, const Target &target);
  void replaceInput(std::optional<int64_t> depthAxis);
  void addCorrection(ArrayRef<uint32_t> columnSums);

  /// The lowest value of the input's type.
  int64_t getLowest() const {
    return input.isUnsigned ? 0 : std::numeric_limits<int8_t>::min();
  }
  /// Whether the zero point is that value, as after a ReLU.
  bool startsAtZero() const {
    return !input.storedZeroPoint && input.zeroPoint == getLowest();
  }
  Type getCenteredType() { return toBytes ? b.getI8Type() : b.getI16Type(); }
  Value getConstant(Type type, int64_t value) {
    return arith::ConstantOp::create(b, b.getIntegerAttr(type, value));
  }

  ImplicitLocOpBuilder b;
  linalg::GenericOp op;
  const Nest &nest;
  const ByteProduct &product;
  CenteredTensors &known;
  const NarrowFactor &input;
  OpOperand &operand;
  /// Whether the input becomes unsigned bytes, and not i16 less its zero point.
  bool toBytes = false;
};
} // namespace

Value ByteCenterer::buildMap(SmallVector<Value> inputs,
                             SmallVector<AffineMap> maps, Type element,
                             function_ref<Value(ValueRange, Value)> body) {
  Shape shape = getShape(inputs.front());
  AffineMap identity = b.getMultiDimIdentityMap(shape.size());
  maps.insert(maps.begin(), identity);
  if (std::optional<View> zero = input.getScalarZeroPoint()) {
    inputs.push_back(zero->build(b, b.getLoc()));
    maps.push_back(AffineMap::get(shape.size(), 0, b.getContext()));
  }
  maps.push_back(identity);
  Value empty = buildEmpty(b, b.getLoc(), shape, element);
  auto buildBody = [&](OpBuilder &inner, Location loc, ValueRange elements) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToEnd(inner.getInsertionBlock());
    Value zero = input.storedZeroPoint
                     ? convertScalarToDtype(b, loc, elements[inputs.size() - 1],
                                            b.getI32Type(), input.isUnsigned)
                     : getConstant(b.getI32Type(), input.zeroPoint);
    linalg::YieldOp::create(b, body(elements, zero));
  };
  return linalg::GenericOp::create(
             b, empty.getType(), inputs, empty, maps,
             SmallVector<utils::IteratorType>(shape.size(),
                                              utils::IteratorType::parallel),
             buildBody)
      .getResult(0);
}

/// Builds `tensor` centered, and stored with its axes in `order`.
Value ByteCenterer::buildCentered(Value tensor, ArrayRef<int64_t> order) {
  View view = View::of(tensor).permute(order);
  auto center = [&](ValueRange elements, Value zero) -> Value {
    Value x = elements[0];
    // In this form LLVM cancels it against the sum that ends a requantisation.
    if (toBytes || startsAtZero()) {
      x = b.createOrFold<arith::SubIOp>(x,
                                        getConstant(x.getType(), getLowest()));
      return convertScalarToDtype(b, b.getLoc(), x, getCenteredType(),
                                  /*isUnsignedCast=*/true);
    }
    x = convertScalarToDtype(b, b.getLoc(), x, zero.getType(),
                             input.isUnsigned);
    return arith::TruncIOp::create(b, getCenteredType(),
                                   arith::SubIOp::create(b, x, zero));
  };

  Centering centering{view,
                      op->getBlock(),
                      toBytes,
                      input.isUnsigned,
                      input.zeroPoint,
                      input.getScalarZeroPoint()};
  auto &made = known[view.source];
  auto *earlier = llvm::find_if(
      made, [&](const auto &entry) { return entry.first == centering; });
  Value stored = earlier == made.end() ? Value() : earlier->second;
  if (!stored) {
    stored = view.build(b, b.getLoc());
    if (!toBytes || !input.isUnsigned || view.strides.back() != 1)
      stored = buildMap({stored}, {}, getCenteredType(), center);
    made.emplace_back(centering, stored);
  }
  return View::of(stored)
      .permute(invertPermutationVector(order))
      .buildAs(
          b, b.getLoc(),
          cast<RankedTensorType>(tensor.getType()).clone(getCenteredType()));
}

/// Returns what the padding of `pad` becomes, if that is a constant.
std::optional<int64_t> ByteCenterer::centerPadding(tensor::PadOp pad) const {
  Value padding = pad.getConstantPaddingValue();
  if (!padding)
    return std::nullopt;
  if (APInt bits; matchPattern(padding, m_ConstantInt(&bits)) &&
                  (toBytes || !input.storedZeroPoint))
    return (input.isUnsigned ? static_cast<int64_t>(bits.getZExtValue())
                             : bits.getSExtValue()) -
           (toBytes ? getLowest() : input.zeroPoint);
  auto read = padding.getDefiningOp<tensor::ExtractOp>();
  if (!toBytes && read &&
      View::of(read.getTensor()) == input.getScalarZeroPoint())
    return 0;
  return std::nullopt;
}

void ByteCenterer::replaceInput(std::optional<int64_t> depthAxis) {
  Value tensor = operand.get();
  auto pad = tensor.getDefiningOp<tensor::PadOp>();
  std::optional<int64_t> padding = pad ? centerPadding(pad) : std::nullopt;
  // A tile cannot skip a part of a group. And with its padding stored, a row of
  // a window is one run of channels, in which only the last pair is not full.
  if (padding &&
      (!depthAxis || (!pad.getPaddedDims().test(*depthAxis) &&
                      nest.loops[product.depth].extent.divide(kPair))))
    tensor = pad.getSource();

  // The order in memory stays if it can, so that the producer takes the op.
  View view = View::of(tensor);
  SmallVector<int64_t> order =
      view.getDenseOrder().value_or(SmallVector<int64_t>());
  for (int64_t axis : llvm::seq(view.getRank()))
    if (!llvm::is_contained(order, axis))
      order.push_back(axis);
  if (depthAxis) {
    llvm::erase(order, *depthAxis);
    order.push_back(*depthAxis);
  }

  Value centered = buildCentered(tensor, order);
  if (tensor != operand.get())
    centered = tensor::PadOp::create(
        b, pad.getType().clone(getCenteredType()), centered,
        pad.getMixedLowPad(), pad.getMixedHighPad(),
        getConstant(getCenteredType(), padding.value_or(0)));
  operand.set(centered);

  BlockArgument element = op.getMatchingBlockArgument(&operand);
  element.setType(getCenteredType());
  OpBuilder inside = OpBuilder::atBlockBegin(op.getBody());
  Value(input.value)
      .replaceAllUsesWith(convertScalarToDtype(inside, b.getLoc(), element,
                                               b.getI32Type(), toBytes));
  eraseDeadOps(op);
}

/// Each term is now too large by its weight times the distance from the lowest
/// byte to the zero point.
void ByteCenterer::addCorrection(ArrayRef<uint32_t> columnSums) {
  SmallVector<int64_t> shape;
  SmallVector<AffineExpr> indices;
  AffineMap written = op.getIndexingMapsArray().back();
  for (int64_t loop : product.getColumnLoops(nest)) {
    shape.push_back(nest.loops[loop].extent.getFactor());
    indices.push_back(b.getAffineDimExpr(
        written.getResultPosition(b.getAffineDimExpr(loop)).value_or(0)));
  }
  // A constant factor goes into the table, and costs no multiplication.
  SmallVector<uint32_t> terms(columnSums);
  if (!input.storedZeroPoint)
    for (uint32_t &term : terms)
      term *= static_cast<uint32_t>(input.zeroPoint - getLowest());
  Value table = WeightOp::create(
      b, makeWeight(RankedTensorType::get(shape, b.getI32Type()),
                    ArrayRef(reinterpret_cast<const char *>(terms.data()),
                             terms.size_in_bytes())));

  Value sums = op.getResult(0);
  auto correct = [&](ValueRange elements, Value zero) {
    Value excess = elements[1];
    if (input.storedZeroPoint)
      excess = arith::MulIOp::create(
          b, excess,
          b.createOrFold<arith::SubIOp>(
              zero, getConstant(zero.getType(), getLowest())));
    return arith::SubIOp::create(b, elements[0], excess);
  };
  AffineMap map =
      AffineMap::get(written.getNumResults(), 0, indices, b.getContext());
  correctSums(b, sums, [&] {
    return buildMap({sums, table}, {map}, b.getI32Type(), correct);
  });
}

/// Returns whether an elementwise op makes `tensor` for one reader alone, so
/// that the centered tensor can take its place at no cost.
static bool isMadeForOneReader(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (!tensor.hasOneUse())
    return false;
  if (isa_and_present<ViewOp, tensor::PadOp>(op))
    return isMadeForOneReader(op->getOperand(0));
  auto generic = dyn_cast_if_present<linalg::GenericOp>(op);
  return generic && generic.getNumReductionLoops() == 0;
}

void ByteCenterer::run(const Target &target) {
  // The body must use the element for nothing else, as its type changes.
  Operation *extension = *input.read.scalar.getUsers().begin();
  if (!input.isByte() || !input.read.scalar.hasOneUse() ||
      !extension->hasOneUse() || !input.value.hasOneUse())
    return;
  std::optional<int64_t> depthAxis = findDepthAxis();
  if (target.dotProduct != DotProduct::None && depthAxis)
    return prepareGroups(*depthAxis, target);
  // Any kernel is spared a subtraction by unsigned bytes that start at zero.
  toBytes = true;
  if (!input.isUnsigned && startsAtZero() && isMadeForOneReader(operand.get()))
    replaceInput(std::nullopt);
}

/// Returns the axis of the input along which terms can be grouped, if any.
std::optional<int64_t> ByteCenterer::findDepthAxis() {
  ArrayRef<AffineExpr> indices =
      op.getMatchingIndexingMap(&operand).getResults();
  const AffineExpr *index = llvm::find_if(
      indices, [&](AffineExpr e) { return e.isFunctionOfDim(product.depth); });
  // Channels can be moved last, but an axis that a window slides along cannot.
  if (product.isWindow || !product.takesPairs(nest) || index == indices.end() ||
      (!isa<AffineDimExpr>(*index) &&
       input.read.access.strides[product.depth] != 1))
    return std::nullopt;
  return index - indices.begin();
}

void ByteCenterer::prepareGroups(int64_t depthAxis, const Target &target) {
  // Only the sum's own zero is padding that a tile can skip.
  bool saturates = target.dotProduct != DotProduct::Quads;
  toBytes = (startsAtZero() || !saturates ||
             !operand.get().getDefiningOp<tensor::PadOp>()) &&
            product.takesQuads(nest, saturates);
  FailureOr<SmallVector<uint32_t>> columnSums = failure();
  if (toBytes && !startsAtZero()) {
    columnSums = product.sumColumns(nest);
    toBytes = succeeded(columnSums);
  }
  replaceInput(depthAxis);
  if (succeeded(columnSums))
    addCorrection(*columnSums);
}

static void
ifByteProduct(linalg::GenericOp op,
              function_ref<void(const Nest &, const ByteProduct &)> rewrite) {
  if (std::optional<Nest> nest = Nest::of(op))
    if (auto product = ByteProduct::of(*nest, nest->getInnermostLoop()))
      rewrite(*nest, *product);
}

namespace {
struct CenterBytesPass : ingot::impl::CenterBytesPassBase<CenterBytesPass> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    if (target->isGpu())
      return;
    SmallVector<linalg::GenericOp> sums;
    getOperation().walk([&](linalg::GenericOp op) {
      if (op.getNumReductionLoops() != 0 && op.getNumParallelLoops() != 0 &&
          op.getNumResults() == 1 &&
          getElementTypeOrSelf(op.getResult(0)).isInteger(32) &&
          !op->getParentOfType<FusedOp>())
        sums.push_back(op);
    });
    CenteredTensors known;
    for (linalg::GenericOp op : sums) {
      if (target->dotProduct != DotProduct::None)
        ifByteProduct(op, [](const Nest &nest, const ByteProduct &product) {
          if (!product.isWindow)
            extractWeightZeroPoints(nest, product);
        });
      ifByteProduct(op, [&](const Nest &nest, const ByteProduct &product) {
        ByteCenterer(op, nest, product, known).run(*target);
      });
    }
    if (!sums.empty())
      eraseDeadOps(getOperation());
  }
};
} // namespace
