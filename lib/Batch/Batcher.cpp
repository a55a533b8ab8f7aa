//===- Batcher.cpp - From pieces to batches -------------------------------===//

#include "Batcher.h"

#include "BatchWriter.h"
#include "Coverage.h"
#include "Storage.h"
#include "llvm/ADT/MapVector.h"

#include <map>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::batch;

bool Batcher::isComputed(const Piece &piece) const {
  return piece.isSmall() && ops.lookup(View::of(piece.from->get()).source);
}

bool Batcher::staysInJobs(Value tensor) const {
  return llvm::all_of(getUsesThroughViews(tensor), [&](OpOperand *use) {
    Operation *user = use->getOwner();
    return ops.isPiece(*use) ||
           (user->getNumResults() == 1 && ops.lookup(user->getResult(0)));
  });
}

Job Batcher::getJob(const Piece &piece) const {
  return Job::of(Trace(ops, View::of(piece.from->get()), piece.to));
}

DenseSet<Value> Batcher::findOperands(const Output &output) const {
  DenseSet<Value> operands{output.tensor};
  SetVector<Value> sources;
  auto addSources = [&](const Job &job) {
    for (const Stream &stream : llvm::drop_begin(job.streams))
      for (const Origin &origin : stream.origins)
        if (origin.source && !moved.contains(origin.source))
          sources.insert(origin.source);
  };
  for (const Piece &piece : output.pieces)
    addSources(getJob(piece));
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is walked.
  for (size_t next = 0; next < sources.size(); ++next) {
    Value source = sources[next];
    if (const SmallOp *op = ops.lookup(source))
      addSources(Job::of(Trace(ops, View::of(source), View::of(source), op)));
    else if (const Output *earlier = offered.lookup(source))
      for (const Piece &piece : earlier->pieces)
        addSources(getJob(piece));
    else if (!isPooled(source))
      operands.insert(source);
  }
  return operands;
}

/// Gives a large transpose a kernel of its own, which turns it in registers.
static void copyIfTransposed(const Piece &piece) {
  View from = View::of(piece.from->get());
  if (piece.isSmall() ||
      std::abs(from.coalesce().strides.back().getFactor()) <= 1)
    return;
  OpBuilder b(piece.from->getOwner());
  piece.from->set(from.buildCopy(b, piece.from->get().getLoc()));
}

Batcher::Product Batcher::getProduct(const Output &output) const {
  Product product{output.tensor, {}};
  for (const Piece &piece : output.pieces) {
    copyIfTransposed(piece);
    product.jobs.push_back(getJob(piece));
  }
  return product;
}

/// Takes over the small tensors that `last` reads and does not compute, then
/// those that they read, and so on. The nearest level comes first.
SmallVector<Batcher::Level> Batcher::findEarlierLevels(const Level &last) {
  // Going from the last op to the first, all the readers of an op have set its
  // level by the time it is reached.
  auto isLater = [](Value lhs, Value rhs) {
    return rhs.getDefiningOp()->isBeforeInBlock(lhs.getDefiningOp());
  };
  std::map<Value, size_t, decltype(isLater)> wanted;
  auto addOperands = [&](const Product &product, size_t level) {
    for (const Job &job : product.jobs)
      for (const Stream &stream : job.streams)
        for (const Origin &origin : stream.origins)
          if (ops.lookup(origin.source) || offered.contains(origin.source))
            wanted[origin.source] = std::max(wanted[origin.source], level);
  };
  for (const Product &product : last)
    addOperands(product, 0);

  SmallVector<Level> levels;
  while (!wanted.empty()) {
    auto [tensor, level] = *wanted.begin();
    wanted.erase(wanted.begin());
    levels.resize(std::max(levels.size(), level + 1));
    if (const SmallOp *op = ops.lookup(tensor)) {
      View whole = View::of(tensor);
      levels[level].push_back(
          {tensor, {Job::of(Trace(ops, whole, whole, op))}});
    } else {
      levels[level].push_back(getProduct(*offered.lookup(tensor)));
    }
    ops.forget(tensor);
    offered.erase(tensor);
    addOperands(levels[level].back(), level + 1);
  }

  // A short level keeps its own kernels, and so must those that lead up to it.
  levels.erase(llvm::find_if(levels,
                             [](const Level &level) {
                               return level.size() < kMinStoredTensors;
                             }),
               levels.end());
  return levels;
}

FailureOr<BatchOp> Batcher::write(OpBuilder &b, Location loc, Level &level,
                                  TypeRange results) {
  SmallVector<Sheet, 0> sheets;
  for (Product &product : level) {
    Coverage coverage;
    for (Job &job : product.jobs) {
      for (Stream &stream : job.streams)
        for (Origin &origin : stream.origins)
          if (auto found = moved.find(origin.source); found != moved.end())
            origin = {found->second.source,
                      found->second.offset + origin.offset};
      coverage.add(Sheet::of(job), sheets);
    }
  }
  // They were found from last to first, and data is likely to lie in order.
  std::reverse(sheets.begin(), sheets.end());
  return writeBatch(b, loc, results, formCases(std::move(sheets)));
}

/// Builds a batch that leaves the tensors of `level` side by side, in one
/// result for each type of element.
LogicalResult Batcher::store(OpBuilder &b, Location loc, Level &level) {
  llvm::MapVector<Type, int64_t> sizes;
  SmallVector<std::pair<int64_t, int64_t>> places;
  for (Product &product : level) {
    auto type = cast<RankedTensorType>(product.tensor.getType());
    auto *size = sizes.try_emplace(type.getElementType(), 0).first;
    places.emplace_back(size - sizes.begin(), size->second);
    for (Job &job : product.jobs) {
      job.output = places.back().first;
      job.streams.front().origins.front().offset += size->second;
    }
    size->second += type.getNumElements();
  }
  SmallVector<Type> types;
  for (auto [element, size] : sizes)
    types.push_back(RankedTensorType::get(size, element));
  FailureOr<BatchOp> batch = write(b, loc, level, types);
  if (failed(batch))
    return failure();
  for (auto [product, place] : llvm::zip_equal(level, places))
    moved[product.tensor] = {batch->getResults()[place.first], place.second};
  return success();
}

LogicalResult Batcher::replace(ArrayRef<Output> outputs, Operation *position) {
  Level last;
  SmallVector<Type> types;
  for (const Output &output : outputs) {
    last.push_back(getProduct(output));
    for (Job &job : last.back().jobs)
      job.output = std::ssize(types);
    types.push_back(output.tensor.getType());
  }

  OpBuilder b(position);
  Location loc = outputs.front().tensor.getLoc();
  SmallVector<Level> earlier = findEarlierLevels(last);
  for (Level &level : llvm::reverse(earlier))
    if (failed(store(b, loc, level)))
      return failure();
  FailureOr<BatchOp> batch = write(b, loc, last, types);
  if (failed(batch))
    return failure();
  for (auto [output, result] : llvm::zip_equal(outputs, batch->getResults())) {
    if (output.use) {
      output.use->set(result);
      continue;
    }
    Value(output.tensor).replaceAllUsesWith(result);
    // The nests of small ops still name the old tensor.
    moved[output.tensor] = {result};
  }
  return success();
}
