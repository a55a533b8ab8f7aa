//===- IndexCode.cpp - What a body computes from its indices --------------===//

#include "IndexCode.h"

#include "LaneOps.h"
#include "LaneProgram.h"
#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/Weights.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

/// Storing an element counts as this many steps, so that the budget of steps
/// also bounds memory.
static constexpr double kStepsToStore = 16;

StaticLayout Table::getLayout(ArrayRef<int64_t> order,
                              ArrayRef<int64_t> extents) const {
  SmallVector<int64_t> strides = computeStrides(sizes);
  StaticLayout layout{0, llvm::to_vector(extents), {}};
  for (int64_t loop : order) {
    const int64_t *axis = llvm::find(loops, loop);
    layout.strides.push_back(
        axis == loops.end() ? 0 : strides[axis - loops.begin()]);
  }
  return layout;
}

bool IndexCode::suits(linalg::GenericOp op) {
  return llvm::any_of(*op.getBody(),
                      [](Operation &scalarOp) {
                        return llvm::any_of(scalarOp.getResultTypes(),
                                            llvm::IsaPred<IndexType>);
                      }) &&
         op.hasPureTensorSemantics() && op.getNumResults() != 0 &&
         op.getNumLoops() <= std::numeric_limits<LoopSet>::digits &&
         op.getMatchingIndexingMap(op.getDpsInitOperand(0))
             .isProjectedPermutation() &&
         !llvm::is_contained(getLoopExtents(op), 0);
}

/// Makes the elements of `view` known, if it is of a row-major weight.
bool IndexCode::addWeight(const View &view) {
  auto source = view.source.getDefiningOp<WeightOp>();
  if (!source || source.getValue().getStrides() ||
      source.getValue().getOffset() != 0 || source.getType().getEncoding())
    return false;
  FailureOr<ArrayRef<char>> data =
      getWeightData(source.getValue(), std::nullopt);
  if (failed(data))
    return false;
  weights[source] = *data;
  return findSourceData(weights, view) != nullptr;
}

std::optional<LoopSet> IndexCode::inferLoops(Operation *scalarOp) {
  if (auto index = dyn_cast<linalg::IndexOp>(scalarOp))
    return extents[index.getDim()].isStatic()
               ? std::optional(toLoopSet(index.getDim()))
               : std::nullopt;
  auto extract = dyn_cast<tensor::ExtractOp>(scalarOp);
  LoopSet set = 0;
  for (Value operand :
       extract ? extract.getIndices() : scalarOp->getOperands()) {
    std::optional<LoopSet> loops = getLoops(operand);
    if (!loops)
      return std::nullopt;
    set |= *loops;
  }
  bool canRun = extract ? addWeight(View::of(extract.getTensor()))
                        : isa<CheckedIndexOp>(scalarOp) || getLaneOp(scalarOp);
  return canRun ? std::optional(set) : std::nullopt;
}

IndexCode::IndexCode(linalg::GenericOp op)
    : op(op), extents(getLoopExtents(op)) {
  AffineMap written = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  for (unsigned axis : llvm::seq(written.getNumResults()))
    tableOrder.push_back(written.getDimPosition(axis));
  for (int64_t loop : llvm::seq<int64_t>(op.getNumLoops()))
    if (!written.isFunctionOfDim(loop))
      tableOrder.insert(tableOrder.end() - (written.getNumResults() != 0),
                        loop);

  for (OpOperand *input : op.getDpsInputOperands()) {
    BlockArgument element = op.getMatchingBlockArgument(input);
    std::optional<View> view = View::ofOperand(op, *input);
    if (!view || !fitsLane(element.getType()))
      continue;
    LoopSet set = 0;
    for (int64_t loop : llvm::seq(view->getRank()))
      if (view->strides[loop] != 0)
        set |= toLoopSet(loop);
    if (addWeight(view->permute(order(set))))
      known[element] = set;
  }
  for (Operation &scalarOp : *op.getBody())
    if (scalarOp.getNumResults() == 1 &&
        fitsLane(scalarOp.getResult(0).getType()))
      if (std::optional<LoopSet> set = inferLoops(&scalarOp))
        known[scalarOp.getResult(0)] = *set;
}

std::optional<LoopSet> IndexCode::getLoops(Value scalar) const {
  if (auto found = known.find(scalar); found != known.end())
    return found->second;
  TypedAttr constant;
  if (fitsLane(scalar.getType()) && matchPattern(scalar, m_Constant(&constant)))
    return 0;
  return std::nullopt;
}

SmallVector<int64_t> IndexCode::order(LoopSet set) const {
  return llvm::filter_to_vector(
      tableOrder, [&](int64_t loop) { return (set & toLoopSet(loop)) != 0; });
}

Table IndexCode::getEmptyTable(LoopSet set, Type type) const {
  Table table{order(set), {}, type, {}};
  for (int64_t loop : table.loops)
    table.sizes.push_back(extents[loop].getFactor());
  return table;
}

double IndexCode::count(LoopSet set) const {
  double iterations = 1;
  for (int64_t loop : order(set))
    iterations *= static_cast<double>(extents[loop].estimate());
  return iterations;
}

/// Runs the code of some scalars in stages, one for each set of loops. A stage
/// reads the tables that the stages over fewer loops have left.
class IndexCode::Evaluation {
public:
  Evaluation(const IndexCode &code, ArrayRef<Value> scalars);

  LogicalResult run();

  DenseMap<Value, Table> tables;

private:
  void require(Value scalar, bool asTable);
  LaneProgram::Step compileRead(Value scalar, const Table &space);
  LogicalResult runStage(LoopSet set, ArrayRef<Value> scalars);

  const IndexCode &code;
  DenseSet<Value> needed;
  /// A subset is the smaller number, so it runs first.
  std::map<LoopSet, SmallVector<Value>> stages;
  double steps = 0;
  int64_t firstElement = 0;
};

void IndexCode::Evaluation::require(Value scalar, bool asTable) {
  needed.insert(scalar);
  LoopSet set = code.known.lookup(scalar);
  if (asTable &&
      tables.try_emplace(scalar, code.getEmptyTable(set, scalar.getType()))
          .second)
    steps += kStepsToStore * code.count(set);
}

IndexCode::Evaluation::Evaluation(const IndexCode &code,
                                  ArrayRef<Value> scalars)
    : code(code) {
  for (Value scalar : scalars)
    require(scalar, /*asTable=*/true);
  Block *body = code.op.getBody();
  for (Operation &op : llvm::reverse(*body)) {
    if (op.getNumResults() != 1 || !needed.contains(op.getResult(0)))
      continue;
    LoopSet set = code.known.lookup(op.getResult(0));
    stages[set].push_back(op.getResult(0));
    steps += code.count(set);
    for (Value operand : op.getOperands())
      if (auto found = code.known.find(operand); found != code.known.end())
        require(operand, /*asTable=*/found->second != set);
  }
  for (Value element : body->getArguments())
    if (needed.contains(element))
      stages[code.known.lookup(element)].push_back(element);
}

/// Returns the step for a scalar that is no arithmetic on others of its stage,
/// whose loops are those of `space`.
LaneProgram::Step IndexCode::Evaluation::compileRead(Value scalar,
                                                     const Table &space) {
  StaticLayout layout;
  const char *data = nullptr;
  if (auto found = tables.find(scalar);
      found != tables.end() && found->second.loops != space.loops) {
    layout = found->second.getLayout(space.loops, space.sizes);
    data = found->second.bytes.data();
  } else if (auto element = dyn_cast<BlockArgument>(scalar)) {
    std::optional<View> view =
        View::ofOperand(code.op, *code.op.getMatchingOpOperand(element));
    auto strided =
        view ? StaticLayout::of(view->permute(space.loops)) : std::nullopt;
    if (!strided)
      return {};
    layout = *strided;
    data = code.weights.at(view->source).data();
  } else {
    // An index is its own position in the table of its one loop.
    layout = StaticLayout::of(space.sizes);
  }
  return [this, layout, data,
          type = scalar.getType()](MutableArrayRef<Lane> lanes) {
    layout.getPositions(firstElement, lanes);
    if (data)
      gatherLanes(type, data, lanes);
  };
}

LogicalResult IndexCode::Evaluation::runStage(LoopSet set,
                                              ArrayRef<Value> scalars) {
  Table space = code.getEmptyTable(set, {});
  int64_t total = llvm::product_of(space.sizes);
  LaneProgram program(code.weights);
  SmallVector<std::pair<Table *, Lane *>> outputs;
  for (Value scalar : llvm::reverse(scalars)) {
    Operation *op = scalar.getDefiningOp();
    bool isRead = !op || isa<linalg::IndexOp>(op);
    for (Value operand : isRead ? ValueRange() : op->getOperands())
      if (tables.contains(operand) && !program.getBlock(operand) &&
          failed(program.addStep(operand, compileRead(operand, space))))
        return failure();
    if (failed(isRead ? program.addStep(scalar, compileRead(scalar, space))
                      : program.addOp(op)))
      return failure();
    if (auto found = tables.find(scalar); found != tables.end()) {
      found->second.bytes.resize(total * getElementBytes(scalar.getType()));
      outputs.emplace_back(&found->second, program.getBlock(scalar));
    }
  }

  for (firstElement = 0; firstElement < total; firstElement += kLanes) {
    size_t count = std::min<size_t>(kLanes, total - firstElement);
    if (failed(program.run(count)))
      return failure();
    for (auto [table, block] : outputs)
      storeLanes(table->type, {block, count},
                 table->bytes.data() +
                     (firstElement * getElementBytes(table->type)));
  }
  return success();
}

LogicalResult IndexCode::Evaluation::run() {
  return success(steps <= kMaxSteps && llvm::all_of(stages, [&](auto &stage) {
                   return succeeded(runStage(stage.first, stage.second));
                 }));
}

std::optional<SmallVector<Table>>
IndexCode::evaluate(ArrayRef<Value> scalars) const {
  Evaluation evaluation(*this, scalars);
  if (failed(evaluation.run()))
    return std::nullopt;
  SmallVector<Table> tables;
  for (Value scalar : scalars)
    tables.push_back(std::move(evaluation.tables[scalar]));
  return tables;
}
