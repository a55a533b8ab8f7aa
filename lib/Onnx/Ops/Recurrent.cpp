//===- Recurrent.cpp - RNN, GRU and LSTM ----------------------------------===//

#include "Activations.h"
#include "Attention.h"
#include "ingot/Lowering/Loops.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_onnx;

namespace {
struct Gate {
  Scalar operator()(Scalar x) const {
    return function->apply(clip < kInfinity ? clamp(x, -clip, clip) : x,
                           coefficients);
  }

  const Activation *function;
  Coefficients coefficients;
  double clip;
};

/// One direction of a recurrent op. The tensors have a gate on their first
/// axis.
struct Cell {
  /// Returns the next states from the input's share of each gate.
  Tensors advance(TensorBuilder &b, Tensor inputs,
                  ArrayRef<Tensor> states) const;

  /// Returns the share of `hidden` in one gate, without the bias.
  Tensor project(TensorBuilder &b, Tensor hidden, int64_t gate) const {
    return b.matmul(hidden, b.transpose(b.pick(weights, 0, gate), {1, 0}));
  }

  const Node &node;
  ArrayRef<Gate> gates;
  Tensor weights, biases, peepholes;
};
} // namespace

Tensors Cell::advance(TensorBuilder &b, Tensor inputs,
                      ArrayRef<Tensor> states) const {
  Tensor hidden = states[0];
  Type type = hidden.element;
  auto sumGate = [&](int64_t gate, Tensor from) {
    return b.map(type,
                 {project(b, from, gate), b.pick(biases, 0, gate),
                  b.pick(inputs, 0, gate)},
                 [](Scalars e) { return e[0] + e[1] + e[2]; });
  };
  if (node.is("RNN"))
    return {b.map(type, sumGate(0, hidden),
                  [&](Scalars e) { return gates[0](e[0]); })};

  if (node.is("GRU")) {
    Tensor reset = b.map(type, sumGate(1, hidden),
                         [&](Scalars e) { return gates[0](e[0]); });
    Tensor candidate =
        node.getFlag("linear_before_reset")
            ? b.map(type,
                    {project(b, hidden, 2), b.pick(biases, 0, 2), reset,
                     b.pick(inputs, 0, 2)},
                    [](Scalars e) { return (e[0] + e[1]) * e[2] + e[3]; })
            : sumGate(2, b.map(type, {reset, hidden},
                               [](Scalars e) { return e[0] * e[1]; }));
    return {
        b.map(type, {sumGate(0, hidden), candidate, hidden}, [&](Scalars e) {
          Scalar update = gates[0](e[0]);
          return (1 - update) * gates[1](e[1]) + update * e[2];
        })};
  }

  // An LSTM's gates are in the order input, output, forget, cell.
  auto peek = [&](int64_t gate, Tensor cell) {
    Tensor sum = sumGate(gate, hidden);
    return !peepholes ? sum
                      : b.map(type, {sum, b.pick(peepholes, 0, gate), cell},
                              [](Scalars e) { return e[0] + e[1] * e[2]; });
  };
  Tensor cell = b.map(
      type,
      {peek(0, states[1]), peek(2, states[1]), sumGate(3, hidden), states[1]},
      [&](Scalars e) {
        Scalar input = gates[0](e[0]);
        Scalar forget =
            node.getFlag("input_forget") ? 1 - input : gates[0](e[1]);
        return forget * e[3] + input * gates[1](e[2]);
      });
  return {b.map(type, {peek(1, cell), cell},
                [&](Scalars e) {
                  return gates[0](e[0]) *
                         gates[2].function->apply(e[1], gates[2].coefficients);
                }),
          cell};
}

/// Returns the activations of all directions. The lists of coefficients have
/// entries only for those that take them.
static SmallVector<Gate> readGates(const Node &node, int64_t directions) {
  SmallVector<StringRef> usual{"Sigmoid", "Tanh", "Tanh"};
  usual.resize(node.is("LSTM") ? 3 : 2);
  if (node.is("RNN"))
    usual = {"Tanh"};
  const proto::Attribute *given = node.find("activations");
  size_t count = directions * usual.size();
  require(!given || given->strings.size() >= count,
          "expected " + Twine(count) + " activations");
  auto getList = [&](StringRef name) {
    return node.find(name) ? ArrayRef<double>(node.find(name)->floats)
                           : ArrayRef<double>();
  };
  ArrayRef<double> alphas = getList("activation_alpha");
  ArrayRef<double> betas = getList("activation_beta");
  SmallVector<Gate> gates;
  for (size_t index : llvm::seq(count)) {
    StringRef name =
        given ? given->strings[index] : usual[index % usual.size()];
    const Activation *function = findActivation(name);
    require(function, "the activation '" + name + "' is not supported");
    Coefficients coefficients = function->defaults;
    if (!function->alpha.empty() && !alphas.empty())
      coefficients.alpha = alphas.consume_front();
    if (!function->beta.empty() && !betas.empty())
      coefficients.beta = betas.consume_front();
    gates.push_back({function, coefficients, node.getFloat("clip", kInfinity)});
  }
  return gates;
}

/// Runs `cell` over `inputs`, which are `[gate, time, batch, hidden]`. Returns
/// the last states, and the hidden state at each time.
static Tensors runCell(TensorBuilder &b, const Cell &cell, Tensor inputs,
                       Tensor lengths, ArrayRef<Tensor> initial,
                       bool isReversed) {
  Extent steps = inputs.getSize(1);
  Tensors results = buildRecurrence(
      b, steps, initial,
      [&](TensorBuilder &at, const Extent &step, ArrayRef<Tensor> states) {
        Extent time = isReversed
                          ? at.sizes.subtract(at.sizes.add(steps, -1), step)
                          : step;
        Tensors next = cell.advance(at, at.pick(inputs, 1, time), states);
        next.push_back(next.front());
        // Beyond its length, a sequence keeps its states and outputs zeros.
        if (lengths)
          for (auto [index, tensor] : llvm::enumerate(next))
            tensor = at.map(
                tensor.element,
                {tensor, index < states.size() ? states[index] : Tensor(),
                 lengths},
                [&](Scalars e) {
                  return select(at.getIndex(time) < e[2].to(at.getIndexType()),
                                e[0], e[1]);
                });
        if (!cell.node.wants(0))
          next.pop_back();
        return next;
      });
  if (isReversed && cell.node.wants(0))
    results.back() = b.reverse(results.back(), 0);
  return results;
}

namespace mlir::ingot::from_onnx {

void lowerRecurrent(Node &node, TensorBuilder &b) {
  bool isBatchFirst = node.getFlag("layout");
  Axes layout = isBatchFirst ? Axes{1, 0, 2} : Axes{0, 1, 2};
  Tensor x = b.transpose(node.input(0), layout);
  StringRef direction =
      node.getChoice("direction", {"forward", "reverse", "bidirectional"});
  int64_t directions = direction == "bidirectional" ? 2 : 1;
  int64_t count = llvm::StringSwitch<int64_t>(node.getOpType())
                      .Case("LSTM", 4)
                      .Case("GRU", 3)
                      .Default(1);
  int64_t width = node.getCount("hidden_size", node.input(2).getStaticSize(2));
  Extent batch = x.getSize(1);
  Type type = getComputeType(x.element);
  auto getStacked = [&](size_t index, Shape shape) {
    shape.insert(shape.begin(), directions);
    Tensor given = node.optional(index);
    if (given && index >= 5 && index <= 6)
      given = b.transpose(given, layout);
    return given ? b.convert(b.expect(given, shape, "input " + Twine(index)),
                             type)
                 : b.fill(shape, type, 0);
  };
  Tensor lengths =
      node.optional(4)
          ? b.unsqueeze(b.expect(node.input(4), batch, "the lengths"), 1)
          : Tensor();
  SmallVector<Gate> gates = readGates(node, directions);
  size_t states = node.is("LSTM") ? 2 : 1;

  SmallVector<Tensors> outputs(states + 1);
  for (int64_t d : llvm::seq(directions)) {
    auto get = [&](size_t index, const Shape &shape, const Shape &wanted) {
      return b.reshape(b.pick(getStacked(index, shape), 0, d), wanted);
    };
    Tensor biases = get(3, {2 * count * width}, {2, count, width});
    Cell cell{node, ArrayRef(gates).drop_front(d * gates.size() / directions),
              get(2, {count * width, width}, {count, width, width}),
              b.pick(biases, 0, 1),
              node.optional(7) ? get(7, {3 * width}, {3, width}) : Tensor()};
    // The input's share of all steps is one product.
    Shape matrix{count * width, node.input(1).getSize(2)};
    Tensor inputs =
        b.reshape(b.matmul(x, b.transpose(get(1, matrix, matrix), {1, 0})),
                  {x.getSize(0), batch, count, width});
    inputs =
        b.transpose(addBiases(b, inputs, b.pick(biases, 0, 0)), {2, 0, 1, 3});
    Tensors initial;
    for (size_t state : llvm::seq(states))
      initial.push_back(get(5 + state, {batch, width}, {batch, width}));
    for (auto [output, result] :
         llvm::zip(outputs, runCell(b, cell, inputs, lengths, initial,
                                    direction == "reverse" || d == 1)))
      output.push_back(b.unsqueeze(b.convert(result, x.element), -3));
  }
  for (size_t state : llvm::seq(states))
    node.set(state + 1, b.transpose(b.concat(outputs[state], 0), layout));
  if (node.wants(0))
    node.set(b.transpose(b.concat(outputs.back(), 1),
                         isBatchFirst ? Axes{2, 0, 1, 3} : Axes{0, 1, 2, 3}));
}

} // namespace mlir::ingot::from_onnx
