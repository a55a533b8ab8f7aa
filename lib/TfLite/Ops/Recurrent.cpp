//===- Recurrent.cpp - Recurrent layers over a whole sequence -------------===//

#include "../Tosa.h"
#include "Products.h"
#include "ingot/Lowering/Loops.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

namespace {
/// The indices of an LSTM's inputs. Those of the gates come in the order of
/// `Gate`, and the cell has no peephole.
enum LstmInput : uint8_t {
  InputWeights = 1,
  RecurrentWeights = 5,
  Peepholes = 9,
  Biases = 12,
  ProjectionWeights = 16,
  ProjectionBias = 17,
  OutputState = 18,
  CellState = 19,
  NormScales = 20
};
enum Gate : uint8_t { InputGate, ForgetGate, CellGate, OutputGate };
} // namespace

static Scalar activate(schema::Activation activation, Scalar x) {
  if (activation == schema::Activation::TANH)
    return x.apply("tanh");
  Bounds bounds = Bounds::of(activation);
  return clamp(x, bounds.low, bounds.high);
}

/// Returns the input with time as its first axis.
static Tensor getSequence(const Node &node, TensorBuilder &b,
                          bool isTimeMajor) {
  Tensor x = node.real(0);
  require(x.getRank() == 3, "expected an input of rank 3");
  return isTimeMajor ? x : b.transpose(x, {1, 0, 2});
}

/// A state that is a variable starts from zero in each call.
static Tensor getInitialState(const Node &node, TensorBuilder &b, size_t index,
                              ArrayRef<Extent> shape) {
  return node.describeInput(index).is_variable()
             ? b.fill(shape, b.getF32Type(), 0)
             : b.expect(node.real(index), shape, "a state");
}

static Tensor addTensors(TensorBuilder &b, Tensor x, Tensor y) {
  return b.map(x.element, {x, y}, [](Scalars e) { return e[0] + e[1]; });
}

static Bounds getClip(float limit) {
  return limit > 0 ? Bounds{-limit, limit} : Bounds();
}

namespace {
/// What one gate of an LSTM computes before its activation.
class GateWeights {
public:
  GateWeights() = default;

  /// Multiplies the whole `sequence` by its weights, ahead of the loop.
  GateWeights(const Node &node, TensorBuilder &b, Tensor sequence, size_t gate)
      : recurrent(node.realWeights(RecurrentWeights + gate)),
        scales(node.optionalReal(NormScales + gate)),
        bias(node.real(Biases + gate)) {
    if (size_t index = Peepholes + std::min<size_t>(gate, 2);
        gate != CellGate && node.has(index))
      peephole = node.realWeights(index);
    sums = Factors(sequence, node.realWeights(InputWeights + gate),
                   scales ? Tensor() : bias)
               .applyLinear(b);
  }

  Tensor build(TensorBuilder &b, const Extent &step, Tensor output,
               Tensor cell) const {
    Tensor x = addTensors(b, Factors(output, recurrent, {}).applyLinear(b),
                          b.pick(sums, 0, step));
    auto multiplyAdd = [](Scalars e) { return e[0] * e[1] + e[2]; };
    if (peephole)
      x = b.map(x.element, {cell, peephole, x}, multiplyAdd);
    if (!scales)
      return x;
    return b.map(x.element,
                 {b.normalize(x, 1, 1e-8, /*isCentered=*/true), scales, bias},
                 multiplyAdd);
  }

private:
  Tensor sums, recurrent, peephole, scales, bias;
};
} // namespace

namespace mlir::ingot::from_tflite {

void lowerSequenceLstm(Node &node, TensorBuilder &b) {
  const auto &options =
      node.getOptions<schema::UnidirectionalSequenceLSTMOptions>();
  require(!options.diagonal_recurrent_tensors(),
          "diagonal recurrent weights are not supported");
  Tensor x = getSequence(node, b, options.time_major());
  // Without an input gate, the cell takes in as much as it forgets.
  bool isCoupled = !node.has(InputWeights);
  SmallVector<GateWeights, 4> gates(isCoupled ? 1 : 0);
  while (gates.size() <= OutputGate)
    gates.push_back(GateWeights(node, b, x, gates.size()));
  Tensor projection = node.has(ProjectionWeights)
                          ? node.realWeights(ProjectionWeights)
                          : Tensor();
  Tensor projectionBias = node.optionalReal(ProjectionBias);
  Tensor recurrent = node.input(RecurrentWeights + size_t{OutputGate});
  Tensors states{getInitialState(node, b, OutputState,
                                 {x.getSize(1), recurrent.getSize(1)}),
                 getInitialState(node, b, CellState,
                                 {x.getSize(1), recurrent.getSize(0)})};

  auto logistic = [](Scalar y) { return 1 / (1 + (-y).apply("exp")); };
  auto step = [&](TensorBuilder &at, const Extent &number,
                  ArrayRef<Tensor> last) -> Tensors {
    auto buildGate = [&](Gate gate, Tensor cell) {
      return gates[gate].build(at, number, last[0], cell);
    };
    Tensor cell =
        at.map(x.element,
               {last[1], isCoupled ? Tensor() : buildGate(InputGate, last[1]),
                buildGate(ForgetGate, last[1]), buildGate(CellGate, last[1])},
               [&](Scalars e) {
                 Scalar kept = logistic(e[2]);
                 Scalar taken = isCoupled ? 1 - kept : logistic(e[1]);
                 taken = taken * activate(options.activation(), e[3]);
                 return e[0] * kept + taken;
               });
    cell = buildClamp(at, cell, getClip(options.cell_clip()));
    Tensor output =
        at.map(x.element, {buildGate(OutputGate, cell), cell}, [&](Scalars e) {
          Scalar shown = logistic(e[0]);
          return shown * activate(options.activation(), e[1]);
        });
    if (projection)
      output = buildClamp(
          at, Factors(output, projection, projectionBias).applyLinear(at),
          getClip(options.projection_clip()));
    return {output, cell, output};
  };
  Tensor outputs = buildRecurrence(b, x.getSize(0), states, step).back();
  node.setReal(options.time_major() ? outputs
                                    : b.transpose(outputs, {1, 0, 2}));
}

void lowerSequenceRnn(Node &node, TensorBuilder &b) {
  const auto &options = node.getOptions<schema::SequenceRNNOptions>();
  Tensor x = getSequence(node, b, options.time_major());
  Tensor sums = Factors(x, node.realWeights(1), node.real(3)).applyLinear(b);
  Tensor recurrent = node.realWeights(2);
  auto step = [&](TensorBuilder &at, const Extent &number,
                  ArrayRef<Tensor> last) -> Tensors {
    Tensor next = at.map(
        x.element,
        {Factors(last[0], recurrent, {}).applyLinear(at),
         at.pick(sums, 0, number)},
        [&](Scalars e) { return activate(options.activation(), e[0] + e[1]); });
    return {next, next};
  };
  Tensor initial = getInitialState(node, b, 4, {x.getSize(1), sums.getSize(2)});
  Tensor outputs = buildRecurrence(b, x.getSize(0), initial, step).back();
  node.setReal(options.time_major() ? outputs
                                    : b.transpose(outputs, {1, 0, 2}));
}

} // namespace mlir::ingot::from_tflite
