//===- Loops.cpp - Loops that carry tensors -------------------------------===//

#include "ingot/Lowering/Loops.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::lowering;

/// Builds a loop from zero to `count`, with an empty body.
static scf::ForOp buildEmptyLoop(TensorBuilder &b, Scalar count,
                                 ValueRange initial) {
  Value zero = b.getIndex(0).getValue();
  return scf::ForOp::create(b, zero, count.getValue(), b.getIndex(1).getValue(),
                            initial,
                            [](OpBuilder &, Location, Value, ValueRange) {});
}

Values
lowering::buildScalarLoops(TensorBuilder &b, Scalars extents,
                           ValueRange initial,
                           function_ref<Values(Scalars, ValueRange)> body) {
  OpBuilder::InsertionGuard guard(b);
  SmallVector<scf::ForOp> loops;
  SmallVector<Scalar> indices;
  for (Scalar extent : extents) {
    loops.push_back(buildEmptyLoop(b, extent, initial));
    initial = loops.back().getRegionIterArgs();
    indices.emplace_back(b, loops.back().getInductionVar(), b.getIndexType());
    b.setInsertionPointToEnd(loops.back().getBody());
  }
  Values results = body(indices, initial);
  for (scf::ForOp loop : llvm::reverse(loops)) {
    b.setInsertionPointToEnd(loop.getBody());
    scf::YieldOp::create(b, results);
    results = Values(loop.getResults());
  }
  return results;
}

SmallVector<Scalar> lowering::getIndices(TensorBuilder &b,
                                         ArrayRef<Extent> shape) {
  SmallVector<Scalar> indices;
  for (const Extent &size : shape)
    indices.push_back(b.getIndex(size));
  return indices;
}

Value lowering::buildWrite(TensorBuilder &b, Value tensor, Scalars indices,
                           Scalar element) {
  Values position;
  for (Scalar index : indices)
    position.push_back(index.getValue());
  return tensor::InsertOp::create(b, element.getValue(), tensor, position);
}

/// Returns `next` in the very type of `state`, after checking its shape.
static Value matchState(TensorBuilder &b, Tensor next, Tensor state) {
  require(next.element == state.element, "a state changes its type");
  next = b.expect(next, state.getShape(), "the next value of a state");
  return b.createOrFold<tensor::CastOp>(state.value.getType(), next.value);
}

Tensor lowering::viewLike(TensorBuilder &b, Value value, Tensor like) {
  Shape shape = like.getShape();
  return b.fromView({value, {}, shape, getDenseStrides(shape)}, like.element);
}

Tensors lowering::buildRecurrence(TensorBuilder &b, const Extent &count,
                                  ArrayRef<Tensor> initial, Step step) {
  Values carried = llvm::map_to_vector(initial, std::mem_fn(&Tensor::value));
  scf::ForOp draft = buildEmptyLoop(b, b.getIndex(count), carried);
  Block *body = draft.getBody();
  TensorBuilder inner(b, body);
  Extent number = Extent::of(draft.getInductionVar());
  inner.sizes.assumeAtLeast(number, 0);
  Tensors states;
  for (auto [argument, state] : llvm::zip(draft.getRegionIterArgs(), initial))
    states.push_back(viewLike(inner, argument, state));
  Tensors outputs = step(inner, number, states);
  require(outputs.size() >= initial.size(), "its graph has too few outputs");

  // The stacks are carried too, but their shapes are known only now.
  Tensors results(initial);
  Values next;
  for (auto [output, state] : llvm::zip(outputs, initial))
    next.push_back(matchState(inner, output, state));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(draft);
  for (Tensor output : llvm::drop_begin(outputs, initial.size())) {
    Shape shape = output.getShape();
    Extent elements = product(shape);
    for (Extent::Atom atom : elements.getAtoms())
      require(!draft.getRegion().isAncestor(atom.value.getParentRegion()),
              "the shape of an output that is stacked is computed in the loop");
    shape.insert(shape.begin(), count);
    b.checkShape(shape);
    results.push_back(
        {buildEmpty(b, b.getLoc(), shape, getSignless(output.element)),
         output.element});
    carried.push_back(results.back().value);
    Shape offsets(shape.size(), 0);
    offsets.front() = number;
    next.push_back(inner.insert(
        inner.unsqueeze(output, 0).value,
        body->addArgument(carried.back().getType(), b.getLoc()), offsets));
  }
  scf::YieldOp::create(inner, next);
  inner.sizes.settleChoices();
  scf::ForOp loop = buildEmptyLoop(b, b.getIndex(count), carried);
  loop.getRegion().takeBody(draft.getRegion());
  b.setInsertionPointAfter(draft);
  draft.erase();
  for (auto [result, value] : llvm::zip(results, loop.getResults()))
    result = viewLike(b, value, result);
  return results;
}

Tensors lowering::buildWhile(
    TensorBuilder &b, ArrayRef<Tensor> initial, std::optional<Scalar> limit,
    function_ref<Tensor(TensorBuilder &, ArrayRef<Tensor>)> test,
    function_ref<Tensors(TensorBuilder &, Value, ArrayRef<Tensor>)> advance) {
  Type counter = b.getI64Type();
  Values carried = llvm::map_to_vector(initial, std::mem_fn(&Tensor::value));
  if (limit)
    carried.push_back(b.constant(counter, 0).getValue());
  auto loop = scf::WhileOp::create(b, ValueRange(carried).getTypes(), carried,
                                   nullptr, nullptr);
  auto getStates = [&](TensorBuilder &at, ValueRange values) {
    Tensors states;
    for (auto [value, state] : llvm::zip(values, initial))
      states.push_back(viewLike(at, value, state));
    return states;
  };

  TensorBuilder before(b, loop.getBeforeBody());
  ValueRange arguments = loop.getBeforeArguments();
  Tensor condition = test(before, getStates(before, arguments));
  require(condition.element.isInteger(1), "expected a boolean condition");
  Scalar goesOn = before.readOnly(condition);
  if (limit)
    goesOn = goesOn & (Scalar(before, arguments.back(), counter) < *limit);
  scf::ConditionOp::create(before, goesOn.getValue(), arguments);

  TensorBuilder after(b, loop.getAfterBody());
  arguments = loop.getAfterArguments();
  Value number = limit ? arguments.back() : Value();
  Values next;
  for (auto [output, state] :
       llvm::zip(advance(after, number, getStates(after, arguments)), initial))
    next.push_back(matchState(after, output, state));
  if (limit)
    next.push_back((Scalar(after, number, counter) + 1).getValue());
  scf::YieldOp::create(after, next);
  after.sizes.settleChoices();
  return getStates(b, loop.getResults());
}

/// Returns the type that holds both of two results of a branch.
static RankedTensorType joinTypes(Tensor lhs, Tensor rhs) {
  require(lhs.element == rhs.element && lhs.getRank() == rhs.getRank(),
          "its branches give results of different types or ranks");
  SmallVector<int64_t> sizes;
  for (auto [left, right] : llvm::zip(lhs.getShape(), rhs.getShape()))
    sizes.push_back(left == right && left.isStatic() ? left.getFactor()
                                                     : ShapedType::kDynamic);
  return RankedTensorType::get(sizes, getSignless(lhs.element));
}

Tensors lowering::buildBranches(
    TensorBuilder &b, Tensor test,
    function_ref<Tensors(TensorBuilder &, bool)> buildBranch) {
  require(test.element.isInteger(1), "expected a boolean condition");
  Value condition = b.readOnly(test).getValue();
  if (std::optional<double> known = b.matchConstant(test))
    return buildBranch(b, *known != 0);

  // The types of the results are known only once both branches are built.
  auto draft = scf::IfOp::create(b, TypeRange(), condition,
                                 /*addThenBlock=*/true, /*addElseBlock=*/true);
  TensorBuilder thenBuilder(b, draft.thenBlock());
  TensorBuilder elseBuilder(b, draft.elseBlock());
  Tensors lhs = buildBranch(thenBuilder, true);
  Tensors rhs = buildBranch(elseBuilder, false);
  require(lhs.size() == rhs.size(), "its branches differ in their outputs");
  SmallVector<Type> types;
  for (auto [left, right] : llvm::zip(lhs, rhs))
    types.push_back(joinTypes(left, right));
  auto yield = [&](TensorBuilder &at, ArrayRef<Tensor> outputs) {
    Values values;
    for (auto [type, result] : llvm::zip(types, outputs))
      values.push_back(at.createOrFold<tensor::CastOp>(type, result.value));
    scf::YieldOp::create(at, values);
    at.sizes.settleChoices();
  };
  yield(thenBuilder, lhs);
  yield(elseBuilder, rhs);
  auto branch = scf::IfOp::create(b, types, condition, /*addThenBlock=*/false,
                                  /*addElseBlock=*/false);
  branch.getThenRegion().takeBody(draft.getThenRegion());
  branch.getElseRegion().takeBody(draft.getElseRegion());
  draft.erase();
  Tensors results;
  for (auto [index, result] : llvm::enumerate(branch.getResults()))
    results.push_back(lhs[index].getShape() == rhs[index].getShape()
                          ? viewLike(b, result, lhs[index])
                          : Tensor{result, lhs[index].element});
  return results;
}
