//===- KernelBuilder.h - What the lowerings are written with ----*- C++ -*-===//

#ifndef INGOT_LIB_TILE_KERNELBUILDER_H
#define INGOT_LIB_TILE_KERNELBUILDER_H

#include "Tile.h"
#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Target/Target.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace mlir::ingot {

/// A loop, and how many of its iterations go together.
struct Cut {
  int64_t loop;
  int64_t size;
};

/// How to cover the iterations that are left over after the whole tiles.
enum class Remainder : uint8_t {
  /// With one smaller tile, whose extent may be dynamic. For the vector loop.
  OneTile,
  /// With tiles of static extents: one if the number left is known, and
  /// otherwise
  /// of halving sizes. For loops that are unrolled.
  StaticTiles,
  /// With single iterations.
  Iterations,
};

/// How a generic is vectorized; see `#ingot.vector`.
struct VectorPlan {
  int64_t loop;
  int64_t lanes;
  int64_t vectors = 1;
  int64_t unroll = 1;
  int64_t interleave = 1;
  /// Whether a long sum may be cut into blocks.
  bool blocksSums = false;
  /// How many terms a block has in each lane. An f32 sum of 4096 is usually
  /// good to about 1e-6.
  int64_t blockTerms = 4096;
  int64_t group = 1;
  bool prefetch = false;
  bool spread = false;
};

/// Builds the body of a kernel on buffers: its tasks, its loops over tiles, its
/// private buffers, and the generics that do the work of one tile.
class KernelBuilder : public ImplicitLocOpBuilder {
public:
  using TileBody = function_ref<void(const Tile &)>;
  /// Takes an element of each input, then of each output, and returns the new
  /// elements of the outputs.
  using ScalarBody = function_ref<SmallVector<Value>(ValueRange)>;

  /// `buffers` maps each tensor that the kernel reads or produces to its
  /// buffer.
  KernelBuilder(Block &body, const IRMapping &buffers, const Target &target)
      : ImplicitLocOpBuilder(body.getParentOp()->getLoc(),
                             body.getTerminator()),
        body(body), buffers(buffers), target(target) {}

  const Target &getTarget() const { return target; }

  /// Returns whether vectors of `lanes` have a length that is set at run time.
  bool isScalable(int64_t lanes) const { return target.scalable && lanes > 1; }

  /// Builds an `scf.forall` over `whole`, divided by `cuts` from the outermost
  /// on. One iteration of the nest takes about `cycles`.
  void forEachTask(const Tile &whole, ArrayRef<Cut> cuts, double cycles,
                   TileBody build);

  /// Makes the lowering that `build` runs cover only `task`, with no loop over
  /// tasks.
  void withOnlyTask(const Tile &task, function_ref<void()> build);

  /// Builds loops over `tile`, divided by `cut`. A loop of -1 is not divided.
  void forEachTile(const Tile &tile, Cut cut, Remainder remainder,
                   TileBody build);

  /// Builds one loop over `tile`, divided by `cut`. The last block may be
  /// short.
  void forEachBlock(const Tile &tile, Cut cut, TileBody build);

  /// Builds loops over `tile` in panels that are as wide as the vectors of
  /// `plan` together. The last may be narrower.
  void forEachPanel(const Tile &tile, VectorPlan plan, TileBody build);

  /// Builds a loop over a panel in strips of one scalable vector. Fixed vectors
  /// take the panel whole.
  void forEachStrip(const Tile &panel, VectorPlan plan, TileBody build);

  void addIf(Value condition, function_ref<void()> buildThen,
             function_ref<void()> buildElse = {});

  /// Returns a small buffer that ends up in registers.
  Access addRegisters(const Tile &tile, Type element, ArrayRef<Axis> axes);

  /// Returns a buffer that is private to the worker.
  Access addScratch(const Tile &tile, Type element, ArrayRef<Axis> axes);

  /// Builds a `linalg.generic` over `tile`.
  void addGeneric(const Tile &tile, VectorPlan plan, ArrayRef<Access> inputs,
                  ArrayRef<Access> outputs, ScalarBody build);

  /// The same for a tile of any size with no reduction. It goes by blocks that
  /// are transposed in registers if an input needs that, and otherwise by rows.
  void addMap(const Tile &tile, VectorPlan plan, ArrayRef<Access> inputs,
              ArrayRef<Access> outputs, ScalarBody build);

  void addFill(const Tile &tile, VectorPlan plan, const Access &output,
               Value scalar);

  /// Copies `from` into `to`, whose vector loop has room for `width`
  /// iterations, converting floats. Zeros fill what the tile leaves of that,
  /// unless the vectors are scalable and so never read it.
  void addPack(const Tile &tile, VectorPlan plan, int64_t width,
               const Access &from, const Access &to);

  /// Builds the tail of `nest` and its writes. `anchored` computes the anchor's
  /// element from `inputs`, or is null if there is no anchor.
  void addTail(const Nest &nest, const Tile &tile, VectorPlan plan,
               bool isRegisterTile, ArrayRef<Access> inputs = {},
               function_ref<Value(ValueRange)> anchored = {});

  /// Starts to bring a line into the outer caches. `position` may be past the
  /// end.
  void addPrefetch(Value tensor, const Offset &position);

  Value getConstant(Type type, double value);
  Value convertFloat(Value value, Type type);

  /// Builds the target's fastest maximum that skips a NaN in `term`. `running`
  /// must not be NaN.
  Value raiseMaximum(Value term, Value running);

private:
  Value buildOperand(const Tile &tile, const Access &access,
                     ArrayRef<int64_t> loops);

  Block &body;
  const IRMapping &buffers;
  const Target &target;
  const Tile *onlyTask = nullptr;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_TILE_KERNELBUILDER_H
