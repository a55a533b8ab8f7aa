//===- Unrolling.cpp - Small tensors as scalars ---------------------------===//

#include "Unrolling.h"

#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::ingot;

/// Counters, conditions and shapes have no more elements than this.
static constexpr int64_t kMaxUnrolledElements = 16;

static bool isHostScalarType(Type type) {
  return type.isIntOrIndex() || type.isF32() || type.isF64();
}

static bool hasFewElements(ArrayRef<int64_t> shape) {
  return llvm::all_of(shape,
                      [](int64_t size) {
                        return size >= 1 && size <= kMaxUnrolledElements;
                      }) &&
         computeProduct(shape) <= kMaxUnrolledElements;
}

bool ingot::isUnrollable(Value tensor) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  return type && isHostScalarType(type.getElementType()) &&
         hasFewElements(type.getShape());
}

static bool isHostArithmetic(Operation &op) {
  if (auto read = dyn_cast<tensor::ExtractOp>(op))
    return read.getTensor().getDefiningOp<WeightOp>() != nullptr;
  return isa<linalg::IndexOp, linalg::YieldOp>(op) ||
         (op.getName().getDialectNamespace() == "arith" &&
          llvm::all_of(op.getResultTypes(), isHostScalarType));
}

bool ingot::isUnrollable(Operation *op) {
  if (op->getNumResults() == 0 ||
      !llvm::all_of(op->getResults(),
                    [](Value result) { return isUnrollable(result); }))
    return false;
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return hasFewElements(structured.getStaticLoopRanges()) &&
           llvm::all_of(*structured.getBlock(), isHostArithmetic);
  if (isa<ViewOp>(op))
    return op->getNumOperands() == 1;
  return isa<WeightOp, tensor::EmptyOp, tensor::FromElementsOp>(op);
}

/// Returns the index of each element of `shape`, in row-major order.
static SmallVector<SmallVector<int64_t>> listIndices(ArrayRef<int64_t> shape) {
  if (shape.empty())
    return {{}};
  return llvm::map_to_vector(
      llvm::seq(computeProduct(shape)), [&](int64_t position) {
        return delinearize(position, computeStrides(shape));
      });
}

static ArrayRef<int64_t> getStaticShape(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getShape();
}

Unroller::Elements Unroller::unrollView(Value view) {
  auto op = view.getDefiningOp<ViewOp>();
  const Elements &source = elements.at(op.getSource());
  return llvm::map_to_vector(
      listIndices(getStaticShape(view)), [&](ArrayRef<int64_t> index) {
        int64_t position = op.getStaticOffsets().front();
        for (auto [step, stride] : llvm::zip(index, op.getStaticStrides()))
          position += step * stride;
        // A view out of bounds fails its assertion, if it is ever reached.
        return source[std::clamp<int64_t>(position, 0, std::ssize(source) - 1)];
      });
}

void Unroller::unrollStructured(OpBuilder &b, Operation *op) {
  auto structured = cast<linalg::LinalgOp>(op);
  SmallVector<Elements> operands;
  for (Value operand : op->getOperands())
    operands.push_back(elements.lookup_or(operand, Elements{operand}));

  Block *body = structured.getBlock();
  size_t inputs = structured.getNumDpsInputs();
  for (ArrayRef<int64_t> loops :
       listIndices(structured.getStaticLoopRanges())) {
    SmallVector<Value *> places;
    IRMapping scalars;
    for (auto [operand, values] : llvm::zip(op->getOpOperands(), operands)) {
      int64_t position = 0;
      for (auto [index, size] :
           llvm::zip(structured.getMatchingIndexingMap(&operand).compose(loops),
                     structured.getShape(&operand)))
        position = position * size + std::clamp<int64_t>(index, 0, size - 1);
      places.push_back(&values[position]);
      scalars.map(structured.getMatchingBlockArgument(&operand),
                  values[position]);
    }
    for (Operation &scalar : body->without_terminator()) {
      if (auto index = dyn_cast<linalg::IndexOp>(scalar))
        scalars.map(index.getResult(),
                    arith::ConstantIndexOp::create(b, op->getLoc(),
                                                   loops[index.getDim()]));
      else
        b.clone(scalar, scalars);
    }
    for (auto [place, yielded] : llvm::zip(llvm::drop_begin(places, inputs),
                                           body->back().getOperands()))
      *place = scalars.lookupOrDefault(yielded);
  }
  for (auto [result, values] :
       llvm::zip(op->getResults(), llvm::drop_begin(operands, inputs)))
    elements[result] = values;
}

Value Unroller::buildRead(OpBuilder &b, Value tensor, ValueRange indices) {
  Location loc = tensor.getLoc();
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, loc, value);
  };
  Value position = constant(0);
  for (auto [index, size] : llvm::zip(indices, getStaticShape(tensor)))
    position = b.createOrFold<arith::AddIOp>(
        loc, b.createOrFold<arith::MulIOp>(loc, position, constant(size)),
        index);
  Value chosen = elements.at(tensor).front();
  for (auto [number, element] : llvm::enumerate(elements.at(tensor))) {
    Value isChosen = b.createOrFold<arith::CmpIOp>(
        loc, arith::CmpIPredicate::eq, position, constant(number));
    chosen = b.createOrFold<arith::SelectOp>(loc, isChosen, element, chosen);
  }
  return chosen;
}

void Unroller::unroll(Operation *op) {
  OpBuilder b(op);
  Location loc = op->getLoc();
  if (auto read = dyn_cast<tensor::ExtractOp>(op)) {
    read.replaceAllUsesWith(buildRead(b, read.getTensor(), read.getIndices()));
    return read.erase();
  }
  if (isa<linalg::LinalgOp>(op))
    return unrollStructured(b, op);

  Value tensor = op->getResult(0);
  auto type = cast<ShapedType>(tensor.getType());
  Elements values;
  if (isa<ViewOp>(op)) {
    values = unrollView(tensor);
  } else if (isa<tensor::FromElementsOp>(op)) {
    values.assign(op->operand_begin(), op->operand_end());
  } else if (isa<tensor::EmptyOp>(op)) {
    values.assign(type.getNumElements(),
                  arith::ConstantOp::create(
                      b, loc, b.getZeroAttr(type.getElementType())));
  } else {
    b.setInsertionPointAfter(op);
    for (ArrayRef<int64_t> index : listIndices(type.getShape()))
      values.push_back(tensor::ExtractOp::create(
          b, loc, tensor, llvm::map_to_vector(index, [&](int64_t i) -> Value {
            return arith::ConstantIndexOp::create(b, loc, i);
          })));
  }
  elements[tensor] = std::move(values);
}
