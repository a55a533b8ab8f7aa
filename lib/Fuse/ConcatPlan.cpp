//===- ConcatPlan.cpp - Which tensors live in a concatenation -------------===//

#include "ConcatPlan.h"

#include "ingot/Nest/Assembly.h"
#include "ingot/Nest/Columns.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::ingot;

/// In narrower columns than a vector of f32, a producer would lose more by its
/// short stores than the copy costs.
static constexpr int64_t kMinPlacedWidth = 8;

/// The updates of a matrix are a chain, which each question about its size
/// walks. Concatenations that would make a longer one keep their own matrices.
static constexpr int64_t kMaxUpdates = 128;

namespace {
/// An input of a concatenation.
struct ConcatInput {
  int64_t first;
  int64_t width;
  /// The tensor of which it is some columns, or null. That has `sourceWidth`
  /// columns, and would have to start at the result's column `origin`.
  Value source;
  int64_t sourceWidth = 0;
  int64_t origin = 0;
  /// Whether the inputs hold all of `source`, and that can be computed there.
  bool isMovable = false;
};

struct Concatenation {
  Extent rows;
  int64_t width = 0;
  SmallVector<ConcatInput> inputs;
  /// The kernels that write it, if all that can move into it does.
  int64_t updates = 0;
};

class ConcatPlanner {
public:
  ConcatPlanner(Block &block, const DominanceInfo &dominance)
      : block(block), dominance(dominance) {}

  ConcatPlan run();

private:
  bool isKnownAt(ArrayRef<Extent> extents, Operation *op) const;
  bool isReadByRows(Value tensor, int64_t width) const;
  bool canMove(Value tensor, const Extent &rows, int64_t width) const;
  int64_t countUpdates(Value tensor) const;
  std::optional<Concatenation> read(FusedOp fused) const;
  bool isFree(const ConcatInput &input) const;
  std::optional<ColumnPlace> findAmongPlaced(const Concatenation &concat) const;
  void place(FusedOp fused, const Concatenation &concat);

  Block &block;
  const DominanceInfo &dominance;
  llvm::MapVector<Operation *, Concatenation> concatenations;
  ConcatPlan plan;
};
} // namespace

tensor::ConcatOp ingot::getConcatenation(FusedOp fused) {
  if (fused.getSchedule() || !Assembly::ofKernel(*fused.getBody()))
    return {};
  Value result = fused.getBody()->getTerminator()->getOperand(0);
  return result.getDefiningOp<tensor::ConcatOp>();
}

/// Each input that is still copied becomes a dispatch, so most should not be.
static bool isWorthPlacing(const Concatenation &concat,
                           function_ref<bool(const ConcatInput &)> moves) {
  return 2 * llvm::count_if(concat.inputs, moves) >= std::ssize(concat.inputs);
}

bool ConcatPlanner::isKnownAt(ArrayRef<Extent> extents, Operation *op) const {
  return llvm::all_of(extents, [&](const Extent &extent) {
    return llvm::all_of(extent.getAtoms(), [&](Extent::Atom atom) {
      return dominance.properlyDominates(atom.value, op);
    });
  });
}

/// Returns whether every reader of `tensor` can skip from row to row.
bool ConcatPlanner::isReadByRows(Value tensor, int64_t width) const {
  auto takesStrides = [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (isa<tensor::DimOp>(user))
      return true;
    auto generic = dyn_cast<linalg::GenericOp>(user);
    return isa<FusedOp>(user->getParentOp()) &&
           user->getParentOp()->getBlock() == &block &&
           (generic ? generic.isDpsInput(&use)
                    : isa<tensor::PadOp, tensor::ConcatOp>(user));
  };
  return llvm::all_of(tensor.getUses(), [&](OpOperand &use) {
    auto view = dyn_cast<ViewOp>(use.getOwner());
    if (!view)
      return takesStrides(use) && spreadRows(View::of(tensor), width, width);
    return isa<FusedOp>(view->getParentOp()) &&
           llvm::all_of(view->getUses(), takesStrides) &&
           spreadRows(View::of(view), width, width);
  });
}

bool ConcatPlanner::canMove(Value tensor, const Extent &rows,
                            int64_t width) const {
  auto producer = tensor.getDefiningOp<FusedOp>();
  if (!producer || producer->getBlock() != &block || producer.getSchedule() ||
      width < kMinPlacedWidth || !isKnownAt(rows, producer) ||
      !isReadByRows(tensor, width))
    return false;
  if (const auto *inner = concatenations.find(producer);
      inner != concatenations.end())
    return inner->second.width == width &&
           isWorthPlacing(inner->second, std::mem_fn(&ConcatInput::isMovable));
  std::optional<Nest> nest = Nest::ofKernel(*producer.getBody());
  return nest && (!nest->anchor || nest->init) &&
         succeeded(spreadWrite(*nest, cast<OpResult>(tensor).getResultNumber(),
                               width, width));
}

int64_t ConcatPlanner::countUpdates(Value tensor) const {
  const auto *inner =
      concatenations.find(tensor ? tensor.getDefiningOp() : nullptr);
  return inner == concatenations.end() ? 1 : inner->second.updates;
}

/// Finds the tensor of which `view` is some columns.
static void findSource(ConcatInput &input, const View &view,
                       const Extent &rows) {
  std::optional<View> matrix = view.reshape({rows, input.width});
  std::optional<Extent> width = product(getShape(view.source)).divide(rows);
  std::optional<int64_t> first = view.offset.getStatic();
  if (!matrix || !width || !width->isStatic() || !first ||
      matrix->strides[1] != 1 || (rows != 1 && matrix->strides[0] != *width))
    return;
  input.source = view.source;
  input.sourceWidth = width->getFactor();
  input.origin = input.first - *first;
}

std::optional<Concatenation> ConcatPlanner::read(FusedOp fused) const {
  tensor::ConcatOp op = getConcatenation(fused);
  if (!op)
    return std::nullopt;
  Concatenation concat{product(ArrayRef(getShape(op)).take_front(op.getDim()))};
  for (Value value : op.getInputs()) {
    View view = View::of(value);
    std::optional<Extent> width = product(view.sizes).divide(concat.rows);
    if (!width || !width->isStatic() || *width == 0 ||
        !view.offset.getStatic() || !isKnownAt(view.sizes, fused) ||
        !isKnownAt(view.strides, fused))
      return std::nullopt;
    concat.inputs.push_back({concat.width, width->getFactor()});
    findSource(concat.inputs.back(), view, concat.rows);
    concat.width += width->getFactor();
  }

  // The parts of a split tensor may come together again.
  DenseMap<std::pair<Value, int64_t>, int64_t> covered;
  for (const ConcatInput &input : concat.inputs)
    covered[{input.source, input.origin}] += input.width;
  concat.updates = std::ssize(concat.inputs);
  for (ConcatInput &input : concat.inputs) {
    int64_t more = countUpdates(input.source) - 1;
    input.isMovable =
        input.source && concat.updates + more <= kMaxUpdates &&
        covered[{input.source, input.origin}] == input.sourceWidth &&
        canMove(input.source, concat.rows, input.sourceWidth);
    concat.updates += input.isMovable ? more : 0;
  }
  return concat;
}

/// A tensor has one place, and a kernel updates a matrix once.
bool ConcatPlanner::isFree(const ConcatInput &input) const {
  return input.isMovable &&
         llvm::none_of(
             input.source.getDefiningOp()->getResults(),
             [&](Value result) { return plan.places.contains(result); });
}

/// Returns where the inputs of `concat` lie side by side already, as those of
/// each layer of a DenseNet do in the block's result.
std::optional<ColumnPlace>
ConcatPlanner::findAmongPlaced(const Concatenation &concat) const {
  SmallVector<ColumnPlace> implied;
  for (const ConcatInput &input : concat.inputs) {
    const auto *found = plan.places.find(input.source);
    if (found == plan.places.end() || found->second.width != input.sourceWidth)
      return std::nullopt;
    const ColumnPlace &place = found->second;
    implied.push_back({place.matrix, place.first - input.origin, concat.width});
  }
  return llvm::all_equal(implied) ? std::optional(implied.front())
                                  : std::nullopt;
}

void ConcatPlanner::place(FusedOp fused, const Concatenation &concat) {
  Value result = fused.getResult(0);
  if (!plan.places.contains(result)) {
    std::optional<ColumnPlace> found = findAmongPlaced(concat);
    if (found && isReadByRows(result, concat.width)) {
      plan.places[result] = *found;
    } else if (isWorthPlacing(concat, [&](const ConcatInput &input) {
                 return isFree(input);
               })) {
      plan.places[result] = {plan.matrices.size(), 0, concat.width};
      plan.matrices.push_back({concat.rows, concat.width});
    } else {
      return;
    }
  }

  ColumnPlace whole = plan.places[result];
  SmallVector<CopiedInput, 0> &copies = plan.concatenations[fused];
  for (auto [index, input] : llvm::enumerate(concat.inputs)) {
    ColumnPlace wanted{whole.matrix, whole.first + input.origin,
                       input.sourceWidth};
    if (isFree(input))
      plan.places[input.source] = wanted;
    const auto *found = plan.places.find(input.source);
    if (found == plan.places.end() || found->second != wanted)
      copies.push_back(
          {index, {whole.matrix, whole.first + input.first, input.width}});
  }
}

ConcatPlan ConcatPlanner::run() {
  for (FusedOp fused : block.getOps<FusedOp>())
    if (std::optional<Concatenation> concat = read(fused))
      concatenations[fused] = std::move(*concat);
  // A later concatenation may hold an earlier one, so it chooses first.
  for (auto &[fused, concat] : llvm::reverse(concatenations))
    place(cast<FusedOp>(fused), concat);
  return std::move(plan);
}

ConcatPlan ingot::planConcatenations(Block &block,
                                     const DominanceInfo &dominance) {
  return ConcatPlanner(block, dominance).run();
}
