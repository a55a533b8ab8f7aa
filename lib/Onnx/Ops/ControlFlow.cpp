//===- ControlFlow.cpp - If, Loop and Scan --------------------------------===//

#include "../Scope.h"
#include "ingot/Lowering/Loops.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

/// A Loop of up to this many constant steps is unrolled. Its states may then
/// change their shapes, and what follows from the step's number is constant.
static constexpr int64_t kMaxUnrolledSteps = 8;

/// Lowers one step of a Loop. The states and the results start with the
/// condition.
static Tensors lowerLoopStep(Node &node, TensorBuilder &b, Scalar number,
                             ArrayRef<Tensor> states) {
  Tensors inputs{b.fill({}, number.to(b.getI64Type()))};
  inputs.append(states.begin(), states.end());
  Tensors outputs =
      node.getScope().lowerNested(b, node.getGraph("body"), inputs);
  require(outputs.size() >= states.size(), "its body has too few outputs");
  // Without a condition at the start, the body's has no effect.
  outputs.front() =
      node.optional(1) ? b.reshape(outputs.front(), {}) : states.front();
  return outputs;
}

/// Returns whether the body of a Loop keeps a true condition true. The ops that
/// this builds are dropped.
static bool alwaysContinues(Node &node, TensorBuilder &b,
                            ArrayRef<Tensor> states) {
  if (!node.optional(1))
    return true;
  if (b.matchConstant(states.front()) != 1)
    return false;
  Region region;
  TensorBuilder trial(b, &region.emplaceBlock());
  auto addArgument = [&](Type type) {
    return region.addArgument(type, b.getLoc());
  };
  Tensors unknown{states.front()};
  for (Tensor state : states.drop_front())
    unknown.push_back({addArgument(state.value.getType()), state.element});
  Scalar number(trial, addArgument(b.getIndexType()), b.getIndexType());
  return trial.matchConstant(lowerLoopStep(node, trial, number, unknown)[0]) ==
         1;
}

static Tensors unrollLoop(Node &node, TensorBuilder &b, int64_t count,
                          Tensors states) {
  SmallVector<Tensors> stacks;
  for (int64_t number : llvm::seq(count)) {
    Tensors outputs = lowerLoopStep(node, b, b.getIndex(number), states);
    stacks.resize(outputs.size() - states.size());
    for (auto [stack, output] :
         llvm::zip(stacks, llvm::drop_begin(outputs, states.size())))
      stack.push_back(b.unsqueeze(output, 0));
    outputs.truncate(states.size());
    states = outputs;
  }
  for (const Tensors &stack : stacks)
    states.push_back(b.concat(stack, 0));
  return states;
}

static Tensors lowerLoopThatMayEnd(Node &node, TensorBuilder &b,
                                   ArrayRef<Tensor> states) {
  require(node.getNumOutputs() < states.size(),
          "a loop that may end early cannot stack its outputs");
  Scalar limit = node.optional(0) ? b.readOnly(node.input(0)).to(b.getI64Type())
                                  : b.constant(b.getI64Type(), kInfinity);
  return buildWhile(
      b, states, limit,
      [](TensorBuilder &, ArrayRef<Tensor> now) { return now.front(); },
      [&](TensorBuilder &at, Value number, ArrayRef<Tensor> now) {
        return lowerLoopStep(node, at, Scalar(at, number, number.getType()),
                             now);
      });
}

/// Returns a list of a Scan that has an entry for each of `count` tensors.
static Axes getScanList(Node &node, StringRef name, size_t count) {
  Axes list = node.getInts(name);
  require(list.empty() || list.size() == count,
          "expected " + Twine(count) + " entries in '" + name + "'");
  list.resize(count);
  return list;
}

namespace mlir::ingot::from_onnx {

void lowerIf(Node &node, TensorBuilder &b) {
  auto lowerBranch = [&](TensorBuilder &at, bool isThen) {
    return node.getScope().lowerNested(
        at, node.getGraph(isThen ? "then_branch" : "else_branch"), {});
  };
  node.setAll(buildBranches(b, node.input(0), lowerBranch));
}

void lowerLoop(Node &node, TensorBuilder &b) {
  require(node.optional(0) || node.optional(1), "it never ends");
  Tensors states = node.getInputs(2);
  states.insert(states.begin(), node.optional(1)
                                    ? b.reshape(node.input(1), {})
                                    : b.fill({}, b.getI1Type(), 1));
  if (!node.optional(0) || !alwaysContinues(node, b, states)) {
    states = lowerLoopThatMayEnd(node, b, states);
  } else if (Extent count = b.sizes.max(node.getSize(0), 0);
             count.isStatic() && count != 0 &&
             count.getFactor() <= kMaxUnrolledSteps) {
    states = unrollLoop(node, b, count.getFactor(), states);
  } else {
    states = buildRecurrence(
        b, count, states,
        [&](TensorBuilder &at, const Extent &number, ArrayRef<Tensor> now) {
          return lowerLoopStep(node, at, at.getIndex(number), now);
        });
  }
  node.setAll(ArrayRef(states).drop_front());
}

void lowerScan(Node &node, TensorBuilder &b) {
  Tensors states = node.getInputs();
  size_t scanned = node.getCount("num_scan_inputs");
  require(scanned <= states.size(), "it has too few inputs");
  Tensors sequences(states.end() - scanned, states.end());
  states.pop_back_n(scanned);
  Axes axes = getScanList(node, "scan_input_axes", scanned);
  Extent count = sequences.front().getSize(axes.front());
  for (auto [sequence, axis, isReversed] :
       llvm::zip(sequences, axes,
                 getScanList(node, "scan_input_directions", scanned))) {
    b.unify(count, sequence.getSize(axis), "the lengths of the scanned inputs");
    if (isReversed)
      sequence = b.reverse(sequence, axis);
  }

  Tensors results = buildRecurrence(
      b, count, states,
      [&](TensorBuilder &at, const Extent &number, ArrayRef<Tensor> now) {
        Tensors inputs(now);
        for (auto [sequence, axis] : llvm::zip(sequences, axes))
          inputs.push_back(at.pick(sequence, axis, number));
        return node.getScope().lowerNested(at, node.getGraph("body"), inputs);
      });
  MutableArrayRef<Tensor> stacks =
      MutableArrayRef(results).drop_front(states.size());
  for (auto [stack, axis, isReversed] :
       llvm::zip(stacks, getScanList(node, "scan_output_axes", stacks.size()),
                 getScanList(node, "scan_output_directions", stacks.size()))) {
    Axes order = llvm::to_vector(llvm::seq<int64_t>(1, stack.getRank()));
    order.insert(order.begin() + normalizeAxis(axis, stack.getRank()), 0);
    stack = b.transpose(isReversed ? b.reverse(stack, 0) : stack, order);
  }
  node.setAll(results);
}

} // namespace mlir::ingot::from_onnx
