//===- Nest.h - A kernel as one nest of loops -------------------*- C++ -*-===//

#ifndef INGOT_NEST_NEST_H
#define INGOT_NEST_NEST_H

#include "ingot/Analysis/Combiner.h"
#include "ingot/Analysis/View.h"
#include "ingot/Nest/Formula.h"

namespace mlir::ingot {

/// What a loop is for. The first four index the results.
enum class Role : uint8_t {
  Parallel,
  /// The axis of a softmax or a norm.
  Row,
  /// `M` and `E` of an attention.
  Query,
  Feature,
  Reduction,
  /// `L` and `D` of an attention.
  Key,
  Depth,
};

struct Loop {
  Extent extent;
  Role role;

  bool indexesResults() const { return role < Role::Reduction; }
};

/// The ops of one kernel, with every operand as strides along shared loops.
///
/// Reshapes and transposes have no trace in this form, so fusion, scheduling
/// and tiling never meet them. The loops that index the results come first.
class Nest {
public:
  /// The reduction generic, softmax, norm, summarize or attention. Null if
  /// there is none.
  Operation *anchor = nullptr;
  SmallVector<Loop> loops;

  /// What runs inside the anchor: the body of a reduction, what gives a softmax
  /// or a norm its input, or the score of an attention.
  Formula head;
  Value headResult;
  /// The free scalar of `head`: a reduction's accumulator, or an attention's
  /// dot product.
  Value headArgument;
  /// The scalar that a reduction starts from.
  Value init;
  /// An attention's query, key and value, or the summary that a row is given.
  SmallVector<Access, 0> operands;
  /// If the row is split, into how many chunks. The accesses to its summary
  /// count those along the row's loop.
  std::optional<Extent> chunks;

  /// What runs once for each result element. In it, the anchor's tensor result
  /// stands for its own element.
  Formula tail;
  /// Each has as its source the tensor that it produces.
  SmallVector<Element, 1> writes;

  /// Returns one op as a nest, if a tuned lowering can take it and it may be
  /// fused, which a split row may not.
  static std::optional<Nest> of(Operation *op);

  /// Returns the body of an `ingot.fused`, or of the kernel made of it, as one
  /// nest with the anchor's own loops.
  static std::optional<Nest> ofKernel(Block &body);

  int64_t getNumLoops() const { return std::ssize(loops); }
  SmallVector<int64_t> getLoops(Role role) const;
  SmallVector<int64_t> getResultLoops() const;
  Shape getExtents(ArrayRef<int64_t> indices) const;
  std::optional<Combiner> getCombiner() const;

  /// Returns what `access` reads or writes, with one axis for each loop.
  View getView(const Access &access) const;

  /// Returns the loops that move `access`, outermost first, if together they
  /// walk a contiguous range once.
  std::optional<SmallVector<int64_t>> getDenseOrder(const Access &access) const;

  /// Returns the padded axis that `loop` moves along, or null.
  const Bound *findBound(int64_t loop) const;

  /// Returns the loop that walks the first result contiguously.
  int64_t getInnermostLoop() const;

  /// Sets each stride along a unit loop to 0. Such a loop goes nowhere, so its
  /// strides must not tell accesses apart.
  void clearUnitStrides();

  /// Keeps the loops `order`, in that order.
  void reorder(ArrayRef<int64_t> order);

  /// Drops unit loops, orders the rest as the first result is laid out, and
  /// merges neighbours wherever every access allows it.
  void coalesce();

  /// Splits `loop` in two, the inner one of extent `inner`, if its role and the
  /// padding allow it.
  LogicalResult split(int64_t loop, const Extent &inner);

  /// Adds an elementwise nest that reads this one's results to `tail`. Fails,
  /// and changes nothing, unless it reads each element where it is produced.
  LogicalResult appendConsumer(Nest consumer);

  /// Replaces the reads of the only result of an elementwise nest with its
  /// code. Fails, and changes nothing, where that would compute an element
  /// twice.
  LogicalResult inlineProducer(Nest producer);

  /// Returns whether the nest only moves elements.
  bool isCopy() const;

  void forEachAccess(function_ref<void(Access &)> visit);
};

/// Returns whether the tuned lowerings can load and store the elements of
/// `type`.
bool hasVectorizableElements(Type type);

} // namespace mlir::ingot

#endif // INGOT_NEST_NEST_H
