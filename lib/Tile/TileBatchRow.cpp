//===- TileBatchRow.cpp - One row of a batch, in register tiles -----------===//
//
// Rows are short and their lengths come from a table, so a masked tail would be
// much of the work. Instead each row takes the widest tile that fits it, and
// its last tile moves back to overlap the one before.
//
//===----------------------------------------------------------------------===//

#include "TileBatch.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::ingot;

/// Each lane of a gather or a scatter is an instruction or two of its own, so a
/// wider tile would only be more code.
static constexpr int64_t kMaxIrregularWidth = 16;

/// The tile for rows that are shorter than a vector.
static constexpr int64_t kShortRowWidth = 4;

namespace {
/// Builds one tile of a row. What is the same in every column stays scalar,
/// loops too, and what a loop carries stays in registers.
class RowTileBuilder {
public:
  RowTileBuilder(KernelBuilder &b, BatchWriteOp write, Value first,
                 int64_t width, int64_t lanes);

  void build(Value buffer);

private:
  Value addRegisters(Type element);
  void buildUniform(Block &block);
  Value buildVarying(Value scalar, Value lane, IRMapping &known);
  void store(Value scalar, Value buffer, Value position = {});

  KernelBuilder &b;
  BatchWriteOp write;
  Value first;
  int64_t width;
  VectorPlan plan;
  IRMapping uniform;
  DenseSet<Value> varying;
  DenseMap<Value, Value> registers;
};
} // namespace

RowTileBuilder::RowTileBuilder(KernelBuilder &b, BatchWriteOp write,
                               Value first, int64_t width, int64_t lanes)
    : b(b), write(write), first(first), width(width),
      plan{0, std::min(lanes, width), llvm::divideCeilSigned(width, lanes)},
      varying{write.getElement().getArgument(0)} {}

Value RowTileBuilder::addRegisters(Type element) {
  return memref::AllocaOp::create(b, MemRefType::get(width, element));
}

void RowTileBuilder::buildUniform(Block &block) {
  for (Operation &op : block.without_terminator()) {
    auto sum = dyn_cast<scf::ForOp>(op);
    if (!sum) {
      if (llvm::any_of(op.getOperands(),
                       [&](Value scalar) { return varying.contains(scalar); }))
        varying.insert_range(op.getResults());
      else
        b.clone(op, uniform);
      continue;
    }
    Value held = addRegisters(sum.getResult(0).getType());
    for (Value scalar :
         {Value(sum.getRegionIterArg(0)), Value(sum.getResult(0))}) {
      registers[scalar] = held;
      varying.insert(scalar);
    }
    store(sum.getInitArgs().front(), held);
    auto loop =
        scf::ForOp::create(b, uniform.lookupOrDefault(sum.getLowerBound()),
                           uniform.lookupOrDefault(sum.getUpperBound()),
                           uniform.lookupOrDefault(sum.getStep()));
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(loop.getBody());
    uniform.map(sum.getInductionVar(), loop.getInductionVar());
    buildUniform(*sum.getBody());
    store(sum.getYieldedValues().front(), held);
  }
}

/// Builds `scalar` for the column `lane` of the tile.
Value RowTileBuilder::buildVarying(Value scalar, Value lane, IRMapping &known) {
  if (!varying.contains(scalar))
    return uniform.lookupOrDefault(scalar);
  if (Value built = known.lookupOrNull(scalar))
    return built;
  if (Value held = registers.lookup(scalar)) {
    known.map(scalar, memref::LoadOp::create(b, held, lane));
  } else if (Operation *op = scalar.getDefiningOp()) {
    for (Value operand : op->getOperands())
      known.map(operand, buildVarying(operand, lane, known));
    b.clone(*op, known);
  } else {
    known.map(scalar, arith::AddIOp::create(b, first, lane));
  }
  return known.lookup(scalar);
}

/// Builds a generic that stores `scalar` for each column, from `position` on.
void RowTileBuilder::store(Value scalar, Value buffer, Value position) {
  Nest nest;
  nest.loops.push_back({width, Role::Parallel});
  Access to{buffer, {}, {1}};
  if (position)
    to.offset += Extent::of(position);
  b.addGeneric(Tile(nest), plan, Access{{}, {}, {1}}, to,
               [&](ValueRange elements) {
                 IRMapping known;
                 return SmallVector<Value>{
                     buildVarying(scalar, elements.front(), known)};
               });
}

void RowTileBuilder::build(Value buffer) {
  buildUniform(write.getElement().front());
  if (write.getOffset().empty())
    return store(write.getWritten(), buffer,
                 arith::AddIOp::create(b, write.getStart(), first));

  // Few processors scatter faster than they store lane by lane.
  Value held = addRegisters(write.getWritten().getType());
  store(write.getWritten(), held);
  Block &offset = write.getOffset().front();
  for (int64_t index : llvm::seq(width)) {
    Value lane = arith::ConstantIndexOp::create(b, index);
    IRMapping known;
    known.map(offset.getArgument(0), arith::AddIOp::create(b, first, lane));
    for (Operation &op : offset.without_terminator())
      b.clone(op, known);
    Value position = arith::AddIOp::create(
        b, write.getStart(),
        known.lookupOrDefault(offset.getTerminator()->getOperand(0)));
    memref::StoreOp::create(b, memref::LoadOp::create(b, held, lane), buffer,
                            position);
  }
}

/// Returns the width of the tile for long rows of `write`.
static int64_t getFullWidth(BatchWriteOp write, ScheduleAttr schedule) {
  int64_t lanes = schedule.getLanes();
  int64_t width = lanes * schedule.getVectors();
  // A regular load adds the column to its position, and does no more with it.
  bool isIrregular = !write.getOffset().empty();
  bool isLong = false;
  write.getElement().walk([&](Operation *op) {
    isLong |= isa<math::MathDialect>(op->getDialect());
  });
  for (Operation *user : write.getElement().getArgument(0).getUsers())
    isIrregular |= !isa<arith::AddIOp, memref::LoadOp>(user) ||
                   llvm::any_of(user->getUsers(), [](Operation *next) {
                     return isa<memref::LoadOp>(next) &&
                            llvm::any_of(next->getUsers(),
                                         llvm::IsaPred<arith::IndexCastOp>);
                   });
  if (isLong)
    return lanes;
  return isIrregular
             ? std::clamp(width, lanes, std::max(lanes, kMaxIrregularWidth))
             : width;
}

/// Builds the tiles of `write` for each of `widths`, which fall, and the choice
/// between them.
static void buildRowTiles(KernelBuilder &b, BatchWriteOp write, Value buffer,
                          ArrayRef<int64_t> widths, int64_t lanes) {
  int64_t width = widths.front();
  Value count = write.getCount();
  Value step = arith::ConstantIndexOp::create(b, width);
  auto buildTiles = [&] {
    Value last = b.createOrFold<arith::SubIOp>(count, step);
    auto loop = scf::ForOp::create(b, arith::ConstantIndexOp::create(b, 0),
                                   count, step);
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(loop.getBody());
    Value first = loop.getInductionVar();
    if (llvm::any_of(write.getCounts(), [&](int64_t columns) {
          return columns > width && columns % width != 0;
        }))
      first = arith::MinSIOp::create(b, first, last);
    RowTileBuilder(b, write, first, width, lanes).build(buffer);
  };
  if (widths.size() == 1)
    return buildTiles();
  b.addIf(arith::CmpIOp::create(b, arith::CmpIPredicate::sge, count, step),
          buildTiles,
          [&] { buildRowTiles(b, write, buffer, widths.drop_front(), lanes); });
}

void ingot::tileBatchRow(KernelBuilder &b, BatchWriteOp write, Value buffer,
                         ScheduleAttr schedule) {
  int64_t lanes = schedule.getLanes();
  SmallVector<int64_t> widths;
  int64_t wider = std::numeric_limits<int64_t>::max();
  for (int64_t width :
       {getFullWidth(write, schedule), lanes, kShortRowWidth, int64_t{1}}) {
    if (llvm::any_of(write.getCounts(), [&](int64_t columns) {
          return width <= columns && columns < wider;
        }))
      widths.push_back(width);
    wider = std::min(wider, width);
  }
  buildRowTiles(b, write, buffer, widths, lanes);
}
