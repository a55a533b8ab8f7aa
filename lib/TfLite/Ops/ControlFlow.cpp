//===- ControlFlow.cpp - Ops that call subgraphs --------------------------===//

#include "../Node.h"
#include "ingot/Lowering/Loops.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

/// While its condition is constant, a loop is unrolled for up to this many
/// steps. Converted recurrent layers slice by the step's number, which is then
/// constant too, so they need no allocator.
static constexpr int64_t kMaxUnrolledSteps = 128;

namespace mlir::ingot::from_tflite {

void lowerIf(Node &node, TensorBuilder &b) {
  const auto &options = node.getOptions<schema::IfOptions>();
  require(node.getOp().options_as_IfOptions(), "its options are missing");
  Tensors inputs = node.getInputs(1);
  node.set(buildBranches(b, node.input(0), [&](TensorBuilder &at, bool isThen) {
    return node.getGraph().call(
        at, isThen ? options.then_subgraph() : options.else_subgraph(), inputs);
  }));
}

void lowerWhile(Node &node, TensorBuilder &b) {
  const auto &options = node.getOptions<schema::WhileOptions>();
  require(node.getOp().options_as_WhileOptions(), "its options are missing");
  auto test = [&](TensorBuilder &at, ArrayRef<Tensor> states) {
    Tensors results =
        node.getGraph().call(at, options.condition_subgraph(), states);
    require(results.size() == 1 && results[0].element.isInteger(1),
            "expected a boolean condition");
    return results[0];
  };
  auto advance = [&](TensorBuilder &at, ArrayRef<Tensor> states) {
    Tensors next = node.getGraph().call(at, options.body_subgraph(), states);
    require(next.size() == states.size(),
            "expected its body to have an output for each input");
    return next;
  };
  Tensors states = node.getInputs();
  for (int64_t step = 0; step <= kMaxUnrolledSteps; ++step) {
    std::optional<double> goesOn = b.matchConstant(test(b, states));
    if (goesOn == 0)
      return node.set(states);
    if (!goesOn)
      break;
    states = advance(b, states);
  }

  // The loop starts over, which leaves the unrolled steps dead.
  node.set(buildWhile(b, node.getInputs(), /*limit=*/std::nullopt, test,
                      [&](TensorBuilder &at, Value, ArrayRef<Tensor> now) {
                        return advance(at, now);
                      }));
}

/// A composite is what its decomposition computes.
void lowerComposite(Node &node, TensorBuilder &b) {
  const auto *options = node.getOp().more_options_as_CompositeOptions();
  if (!options)
    refuse("its options are missing");
  node.set(node.getGraph().call(b, options->subgraph(), node.getInputs()));
}

} // namespace mlir::ingot::from_tflite
