//===- BlockBuilder.h - What the GPU lowerings are written with -*- C++ -*-===//

#ifndef INGOT_LIB_GPUTILE_BLOCKBUILDER_H
#define INGOT_LIB_GPUTILE_BLOCKBUILDER_H

#include "Index.h"
#include "ingot/Nest/Nest.h"
#include "ingot/Target/GpuAccess.h"
#include "ingot/Target/Target.h"

namespace mlir::ingot {

using Scalars = SmallVector<Value>;

/// `lanes` consecutive iterations of one loop of a nest, which one thread runs.
struct Run {
  /// The first iteration, with an index for each loop.
  Indices at;
  int64_t loop = 0;
  int64_t lanes = 1;
  /// Whether the run exists at all. Like any guard, it is true if null.
  Value guard;
  /// If the run may cross the end of `loop`, the iterations up to that end.
  std::optional<Index> left;
};

/// Builds the body of a GPU kernel: its loops over blocks, and in them the code
/// of one thread.
class BlockBuilder : public ImplicitLocOpBuilder {
public:
  /// `buffers` maps each tensor that the kernel reads or produces to its
  /// buffer. A block has `threads` threads.
  BlockBuilder(Block &body, const IRMapping &buffers, const Target &target,
               int64_t threads)
      : ImplicitLocOpBuilder(body.getParentOp()->getLoc(),
                             body.getTerminator()),
        body(body), buffers(buffers), target(target), threads(threads) {}

  const Target &getTarget() const { return target; }
  int64_t getThreads() const { return threads; }

  //===--------------------------------------------------------------------===//
  // Blocks and threads
  //===--------------------------------------------------------------------===//

  /// Builds an `scf.forall` over a grid of blocks, whose last axis is fastest.
  void forEachBlock(ArrayRef<Index> counts,
                    function_ref<void(ArrayRef<Index>)> build);

  Index getThread();
  Index getLane() { return getThread() % target.subgroupSize; }
  Index getSubgroup() { return getThread() / target.subgroupSize; }

  /// Returns a flat buffer that the threads of a block share.
  Value addShared(Type element, int64_t size);
  void addBarrier();

  /// Returns the scalar `value` of the lane whose number is this one's xor
  /// `mask`. Every lane of the subgroup must take part.
  Value shuffleXor(Value value, int64_t mask);

  //===--------------------------------------------------------------------===//
  // Scalars and control flow. What is known at compile time is folded.
  //===--------------------------------------------------------------------===//

  Index getIndex(const Extent &extent);
  Index getIndex(const Offset &offset);
  /// Returns the extents of `loops`.
  Indices getSizes(const Nest &nest, ArrayRef<int64_t> loops);

  /// Returns a float or an integer.
  Value getConstant(Type type, double value);
  Value convertFloat(Value value, Type type);

  Value isLess(const Index &lhs, const Index &rhs);
  Value isEqual(const Index &lhs, const Index &rhs);
  /// Returns whether `index` lies in `[0, size)`.
  Value isInside(const Index &index, const Index &size);
  /// Returns the conjunction of two guards.
  Value both(Value lhs, Value rhs);
  Value select(Value guard, Value taken, Value otherwise);

  void addIf(Value guard, function_ref<void()> buildThen,
             function_ref<void()> buildElse = {});
  /// Builds a branch that has results.
  Scalars choose(Value guard, function_ref<Scalars()> buildThen,
                 function_ref<Scalars()> buildElse);

  /// Builds a loop over `[begin, end)` that carries scalars, and returns them.
  Scalars addLoop(const Index &begin, const Index &end, int64_t step,
                  ValueRange carried,
                  function_ref<Scalars(const Index &, ValueRange)> build);
  void addLoop(const Index &begin, const Index &end, int64_t step,
               function_ref<void(const Index &)> build);

  //===--------------------------------------------------------------------===//
  // Memory
  //===--------------------------------------------------------------------===//

  /// Returns the buffer of a tensor. A buffer is its own.
  Value getBuffer(Value source) const {
    return buffers.lookupOrDefault(source);
  }

  /// Moves consecutive elements of a tensor or a flat buffer, in the widest
  /// accesses that `position` is known to be aligned for.
  Scalars loadAt(Value source, const Index &position, int64_t count = 1);
  void storeAt(Value source, const Index &position, ValueRange elements);

  /// Returns the run that starts `at`, guarded against every loop's end. No
  /// index may be negative, and a constant 0 for another loop is not tested.
  Run getRun(const Nest &nest, Indices at, int64_t loop, int64_t lanes);
  /// Returns whether the iteration `lane` of `run` exists.
  Value isPresent(const Run &run, int64_t lane);

  /// Returns the position of `access` at the iteration `at`.
  Index locate(const Access &access, ArrayRef<Index> at);
  /// Returns whether `access` is clear of its padding at the iteration `at`.
  Value isUnpadded(const Access &access, ArrayRef<Index> at);

  /// Returns an element for each lane of `run`: outside the bounds of `access`,
  /// or where the iteration does not exist, its padding or else zero.
  /// Contiguous elements move together, behind a test if only the run time can
  /// tell that they are whole and aligned.
  Scalars load(const Access &access, const Run &run);
  void store(const Access &access, const Run &run, ValueRange elements);

  //===--------------------------------------------------------------------===//
  // Formulas. Loading is a step of its own, so that a thread can start all its
  // loads before it waits for one.
  //===--------------------------------------------------------------------===//

  /// For each lane of a run, an element of each read of a formula.
  using Operands = SmallVector<Scalars, 4>;
  Operands loadOperands(const Formula &formula, const Run &run);

  /// Builds `formula` on one lane's `operands`, and returns its `results`. Code
  /// that may trap or that gathers runs only under `guard`.
  Scalars evaluate(const Formula &formula, ValueRange operands,
                   ValueRange results, Value guard,
                   const IRMapping &mapping = {});

  /// Returns the result of the head of `nest`. `argument` is a reduction's
  /// accumulator or an attention's dot product. A sum of products is fused.
  /// Where `guard` fails, the result is arbitrary.
  Value evaluateHead(const Nest &nest, ValueRange operands, Value argument,
                     Value guard = {});

  /// Builds the tail of `nest` on `runs` and stores its writes. `anchored` has
  /// the anchor's element for each lane of each run, and floats in it are
  /// rounded to the anchor's type. It is empty if there is no anchor.
  void addTail(const Nest &nest, ArrayRef<Run> runs, ValueRange anchored = {});

  /// The same for one run, whose operands are already loaded.
  void finishRun(const Nest &nest, const Run &run, const Operands &operands,
                 ValueRange anchored = {});

private:
  Block &body;
  const IRMapping &buffers;
  const Target &target;
  int64_t threads;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_GPUTILE_BLOCKBUILDER_H
