//===- Widening.cpp - A tensor of floats that need not exist --------------===//

#include "Widening.h"

#include "Generics.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/Weights.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

/// A longer vector than any layer's bias, but for a vocabulary's, may be a
/// matrix that is yet to be reshaped.
static constexpr int64_t kMaxBiasElements = 1 << 14;

static bool isSameEverywhere(const View &view) {
  return llvm::all_of(view.coalesce().strides,
                      [](const Extent &stride) { return stride == 0; });
}

std::optional<Widening> Widening::match(linalg::GenericOp op) {
  if (!isElementwiseGeneric(op) ||
      llvm::none_of(op.getInputs(), [&](Value input) {
        return getElementBytes(getElementTypeOrSelf(input)) <
               getElementBytes(getYielded(op).getType());
      }))
    return std::nullopt;
  SmallVector<View, 0> inputs;
  for (OpOperand *input : op.getDpsInputOperands()) {
    std::optional<View> view = View::ofOperand(op, *input);
    if (!view)
      return std::nullopt;
    inputs.push_back(*view);
  }
  std::optional<Dequantization> formula =
      Dequantization::match(getYielded(op), [&](BlockArgument argument) {
        return !llvm::is_contained(
            inputs[argument.getArgNumber()].coalesce().strides, 0);
      });
  if (!formula || getElementBytes(formula->stored.getType()) >=
                      getElementBytes(getYielded(op).getType()))
    return std::nullopt;
  return Widening(op, *formula, inputs);
}

Value Widening::findSource(Value tensor) {
  auto skipView = [](Value value) {
    auto view = value.getDefiningOp<ViewOp>();
    return view ? view.getSource() : value;
  };
  Value source = skipView(tensor);
  auto pad = source.getDefiningOp<tensor::PadOp>();
  return pad ? skipView(pad.getSource()) : source;
}

bool Widening::readsVector() const {
  const Shape &sizes = getStored().sizes;
  return llvm::count(sizes, 1) + 1 >= std::ssize(sizes) &&
         product(sizes).estimate() <= kMaxBiasElements;
}

/// Returns what `read` would read if its source held the elements of
/// `parameter`. Positions are numbers with a digit for each axis of
/// `parameter`, and strides can say the result unless a step carries.
static std::optional<View> followParameter(const View &read,
                                           const View &parameter) {
  View result{parameter.source, parameter.offset, read.sizes,
              Shape(read.getRank(), 0)};
  if (isSameEverywhere(parameter))
    return result;
  View axes = parameter.coalesce();
  std::optional<int64_t> start = read.offset.getStatic();
  auto isStatic = [](const Extent &extent) { return extent.isStatic(); };
  if (!start || !llvm::all_of(axes.sizes, isStatic) ||
      !llvm::all_of(axes.strides, isStatic) || product(axes.sizes) == 0)
    return std::nullopt;

  SmallVector<int64_t> sizes = llvm::map_to_vector(
      axes.sizes, [](const Extent &size) { return size.getFactor(); });
  SmallVector<int64_t> steps = llvm::map_to_vector(
      axes.strides, [](const Extent &step) { return step.getFactor(); });
  SmallVector<int64_t> places = computeStrides(sizes);
  SmallVector<int64_t> last = delinearize(*start, places);
  result.offset += linearize(last, steps);
  for (auto [size, stride, followed] :
       llvm::zip_equal(read.sizes, read.strides, result.strides)) {
    if (size == 1 || stride == 0)
      continue;
    if (!size.isStatic() || !stride.isStatic() || stride.getFactor() < 0)
      return std::nullopt;
    SmallVector<int64_t> digits = delinearize(stride.getFactor(), places);
    followed = linearize(digits, steps);
    for (auto [total, digit] : llvm::zip_equal(last, digits))
      total += digit * (size.getFactor() - 1);
  }
  if (!llvm::equal(last, sizes, std::less<>()))
    return std::nullopt;
  return result;
}

/// Makes the reduction `loop` of `op` count runs of `length`, which a new last
/// loop walks. Each input that moves along it must do so by an axis.
static void splitReductionLoop(linalg::GenericOp op, int64_t loop,
                               int64_t length) {
  OpBuilder b(op);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  unsigned added = op.getNumLoops();
  for (auto [operand, map] : llvm::zip_equal(op->getOpOperands(), maps)) {
    std::optional<unsigned> axis =
        map.getResultPosition(b.getAffineDimExpr(loop));
    map = AffineMap::get(added + 1, 0, map.getResults(), b.getContext());
    if (!axis)
      continue;
    View view = View::of(operand.get());
    view.sizes.push_back(length);
    view.strides.push_back(view.strides[*axis]);
    view = view.slice(*axis, 0, view.sizes[*axis].getFactor() / length, length);
    operand.set(view.build(b, op.getLoc()));
    map = map.insertResult(b.getAffineDimExpr(added), map.getNumResults());
  }
  SmallVector<Attribute> iterators(op.getIteratorTypes().getValue());
  iterators.push_back(iterators[loop]);
  op.setIteratorTypesAttr(b.getArrayAttr(iterators));
  op.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
}

void Widening::splitLoopAtBlocks(OpOperand &input) const {
  auto reader = cast<linalg::GenericOp>(input.getOwner());
  std::optional<View> read = View::ofOperand(reader, input);
  if (!read || reader.hasIndexSemantics() ||
      !llvm::all_of(reader.getIndexingMapsArray(),
                    [](AffineMap map) {
                      return map.isProjectedPermutation(
                          /*allowZeroInResults=*/true);
                    }) ||
      !llvm::all_of(reader.getInputs().getTypes(),
                    llvm::IsaPred<RankedTensorType>))
    return;
  for (const View &parameter : inputs)
    for (const Extent &place : getDenseStrides(parameter.coalesce().sizes))
      for (auto [loop, kind] :
           llvm::enumerate(reader.getIteratorTypesArray())) {
        const Extent &size = read->sizes[loop];
        if (kind != utils::IteratorType::reduction || !size.isStatic() ||
            read->strides[loop].getFactor() <= 0)
          continue;
        std::optional<Extent> block = place.divide(read->strides[loop]);
        if (block && block->getStatic() > 1 && size != *block &&
            size.divide(*block))
          return splitReductionLoop(reader, static_cast<int64_t>(loop),
                                    block->getFactor());
      }
}

bool Widening::canInlineInto(OpOperand &input) const {
  auto reader = cast<linalg::GenericOp>(input.getOwner());
  std::optional<View> read = View::ofOperand(reader, input);
  if (!read)
    return false;
  auto pad = read->source.getDefiningOp<tensor::PadOp>();
  if (pad && !(formula.isBytes() && formula.getConstantZero() &&
               pad.getConstantPaddingValue() &&
               matchPattern(pad.getConstantPaddingValue(), m_AnyZeroFloat())))
    return false;
  return llvm::all_of(inputs, [&](const View &view) {
    return &view == &getStored() ||
           (pad ? isSameEverywhere(view)
                : followParameter(*read, view).has_value());
  });
}

/// Builds the stored elements of those that `tensor` has. The zero point stands
/// for padding.
Value Widening::buildNarrow(OpBuilder &b, Value tensor) {
  Location loc = tensor.getLoc();
  Type element = formula.stored.getType();
  View view = View::of(tensor);
  if (auto pad = view.source.getDefiningOp<tensor::PadOp>()) {
    Value zero = arith::ConstantOp::create(
        b, loc,
        b.getIntegerAttr(element,
                         APInt(8, formula.getConstantZero().value_or(0),
                               /*isSigned=*/!formula.isUnsigned)));
    Value source = buildNarrow(b, pad.getSource());
    view.source = tensor::PadOp::create(b, loc, pad.getType().clone(element),
                                        source, pad.getMixedLowPad(),
                                        pad.getMixedHighPad(), zero);
  } else {
    View &stored = inputs[formula.stored.getArgNumber()];
    if (!stored.isDense()) {
      OpBuilder early(op);
      stored = View::of(stored.buildCopy(early, op.getLoc()));
    }
    view.source = stored.source;
    view.offset += stored.offset;
  }
  return view.buildAs(b, loc,
                      cast<RankedTensorType>(tensor.getType()).clone(element));
}

void Widening::inlineInto(OpOperand &input) {
  auto reader = cast<linalg::GenericOp>(input.getOwner());
  View read = *View::ofOperand(reader, input);
  BlockArgument element = reader.getMatchingBlockArgument(&input);
  SmallVector<OpOperand *> uses =
      llvm::to_vector(llvm::make_pointer_range(element.getUses()));
  OpBuilder b(reader);
  input.set(buildNarrow(b, input.get()));
  element.setType(formula.stored.getType());

  b.setInsertionPointToStart(reader.getBody());
  Value wide = copyScalarCode(
      b, op.getBody(), getYielded(op), [&](BlockArgument argument) {
        if (argument == formula.stored)
          return element;
        return appendInput(
            reader, *followParameter(read, inputs[argument.getArgNumber()]));
      });
  for (OpOperand *use : uses)
    use->set(wide);
}

bool Widening::canInlineInto(tensor::ExtractOp lookup) const {
  View table = View::of(lookup.getTensor());
  return lookup.getIndices().size() == 1 &&
         table.source.getDefiningOp() == op && table.isReshape() &&
         product(table.sizes).isStatic() && getStored().isReshape();
}

/// Builds the position in its source of the element `position` of `view`.
static Value buildSourcePosition(ImplicitLocOpBuilder &b, const View &view,
                                 Value position) {
  Offset sum = view.offset;
  Shape places = getDenseStrides(view.sizes);
  for (int64_t axis : llvm::seq(view.getRank())) {
    if (view.strides[axis] == 0)
      continue;
    Value digit = b.createOrFold<arith::DivUIOp>(
        position, places[axis].buildValue(b, b.getLoc()));
    if (axis != 0)
      digit = b.createOrFold<arith::RemUIOp>(
          digit, view.sizes[axis].buildValue(b, b.getLoc()));
    sum += Extent::of(digit) * view.strides[axis];
  }
  return sum.buildValue(b, b.getLoc());
}

void Widening::inlineInto(tensor::ExtractOp lookup) {
  ImplicitLocOpBuilder b(lookup.getLoc(), lookup);
  OpBuilder early(op);
  Value position = lookup.getIndices().front();
  Value wide = copyScalarCode(
      b, op.getBody(), getYielded(op), [&](BlockArgument argument) -> Value {
        View view = inputs[argument.getArgNumber()].coalesce();
        Value flat = buildReshape(early, op.getLoc(), view.source,
                                  product(getShape(view.source)));
        return tensor::ExtractOp::create(
            b, flat,
            argument == formula.stored
                ? position
                : buildSourcePosition(b, view, position));
      });
  lookup.replaceAllUsesWith(wide);
  lookup.erase();
}
