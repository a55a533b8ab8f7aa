//===- Trace.h - A piece as one expression ----------------------*- C++ -*-===//

#ifndef INGOT_LIB_BATCH_TRACE_H
#define INGOT_LIB_BATCH_TRACE_H

#include "SmallOps.h"

#include <deque>

namespace mlir::ingot::batch {

/// A loop of a trace. It walks the piece, unless it belongs to a sum.
struct TraceLoop {
  int64_t extent;
  const struct Node *sum;
};

/// A row-major position: `offset` plus each loop's index times its stride.
struct Place {
  int64_t offset = 0;
  SmallVector<int64_t> strides;
  bool operator==(const Place &) const = default;
};

/// A scalar that one element of a piece depends on.
struct Node {
  enum Kind : uint8_t {
    /// The element of `source` at `place`.
    Read,
    Constant,
    /// What `op` gives for `operands`, or their sum if `op` is null.
    Apply,
    /// The sum of the only operand over the loops that belong to the node.
    Sum,
  };
  Kind kind;
  Type type;
  SmallVector<Node *, 2> operands;
  Operation *op = nullptr;
  Value source;
  const Place *place = nullptr;
  TypedAttr constant;
  int64_t uses = 0;

  bool isLeaf() const { return kind == Read || kind == Constant; }
};

/// Follows the elements of a piece back through small ops. Loops are split
/// until each of those ops is at strided places, so that a transpose which was
/// flattened needs no copy.
class Trace {
public:
  /// Traces the copy of `from` to `to`. `root` is computed even if it is
  /// shared.
  Trace(const SmallOps &ops, const View &from, const View &to,
        const SmallOp *root = nullptr);

  SmallVector<TraceLoop> loops;
  const Place *written;
  const Node *result;

private:
  /// Where each result loop of a small op is, as the trace's loops move.
  using Indices = SmallVector<Place, 4>;

  Place *addPlace(Place place);
  int64_t addLoop(int64_t extent, const Node *owner);
  void splitLoop(int64_t loop, int64_t inner);
  std::optional<Indices> locate(const Nest &nest, const Place &place);
  bool visitsOnce(const Place &place) const;

  Node *addNode(Node node);
  Node *traceTensor(Value tensor, const Place *place);
  Node *traceOp(const Nest &nest, Indices indices);
  Node *traceScalar(const Formula &formula, Value scalar,
                    DenseMap<Value, Node *> &known);

  const SmallOps &ops;
  const SmallOp *root;
  /// The sum whose term is being traced, if any.
  const Node *sum = nullptr;
  std::deque<Place> places;
  std::deque<Node> nodes;
  DenseMap<std::pair<Value, const Node *>,
           SmallVector<std::pair<const Place *, Node *>, 1>>
      traced;
};

} // namespace mlir::ingot::batch

#endif // INGOT_LIB_BATCH_TRACE_H
