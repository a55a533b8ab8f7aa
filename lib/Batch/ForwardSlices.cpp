//===- ForwardSlices.cpp - Read past a chain of insertions ----------------===//

#include "Pieces.h"
#include "ingot/Batch/Passes.h"
#include "ingot/Dialect/IngotOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <map>

namespace mlir::ingot {
#define GEN_PASS_DEF_FORWARDSLICESPASS
#include "ingot/Batch/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::batch;

namespace {
/// Which insertion of a chain was the last to write each element.
class LastWriters {
public:
  void record(tensor::InsertSliceOp insert, const View &to);

  /// Returns the writer of all of `view`, which is null if nothing wrote it.
  /// Fails if there are several.
  FailureOr<tensor::InsertSliceOp> find(const View &view) const;

private:
  /// The writer from each position up to the next one.
  std::map<int64_t, tensor::InsertSliceOp> writers{{0, {}}};
};
} // namespace

/// Calls `visit` with the beginning and the end of each contiguous run of the
/// axes of `view` from `axis` on.
static void forEachRun(const View &view, int64_t axis, int64_t position,
                       function_ref<void(int64_t, int64_t)> visit) {
  if (axis == view.getRank())
    return visit(position, position + 1);
  int64_t size = view.sizes[axis].getFactor();
  int64_t stride = view.strides[axis].getFactor();
  if (axis == view.getRank() - 1 && stride == 1)
    return visit(position, position + size);
  for (int64_t index : llvm::seq(size))
    forEachRun(view, axis + 1, position + index * stride, visit);
}

static int64_t getOffset(const View &view) {
  return view.offset.getStatic().value_or(0);
}

/// Returns whether there are few enough elements in `view` to visit its runs.
static bool canVisit(const View &view) {
  int64_t elements = isStatic(view) ? product(view.sizes).getFactor() : 0;
  return elements > 0 && elements <= kMaxSmallElements;
}

void LastWriters::record(tensor::InsertSliceOp insert, const View &to) {
  forEachRun(to.coalesce(), 0, getOffset(to), [&](int64_t begin, int64_t end) {
    auto after = writers.upper_bound(end);
    auto last = writers.try_emplace(end, std::prev(after)->second).first;
    writers.erase(writers.lower_bound(begin), last);
    writers.emplace_hint(last, begin, insert);
  });
}

FailureOr<tensor::InsertSliceOp> LastWriters::find(const View &view) const {
  tensor::InsertSliceOp writer =
      std::prev(writers.upper_bound(getOffset(view)))->second;
  bool isOnly = true;
  forEachRun(view.coalesce(), 0, getOffset(view),
             [&](int64_t begin, int64_t end) {
               for (auto run = std::prev(writers.upper_bound(begin));
                    isOnly && run != writers.end() && run->first < end; ++run)
                 isOnly = run->second == writer;
             });
  if (!isOnly)
    return failure();
  return writer;
}

static View getWritten(tensor::InsertSliceOp insert) {
  return View::of(insert.getResult()).slice(insert, insert.getDroppedDims());
}

/// Returns `view`, all of which `insert` wrote, as a view of what it inserted.
static std::optional<View> readInserted(View view,
                                        tensor::InsertSliceOp insert) {
  View from = View::of(insert.getSource());
  View to = getWritten(insert);
  if (from.isDense() && to.isDense()) {
    view.source = from.source;
    view.offset += getOffset(from) - getOffset(to);
    return view;
  }
  to.source = view.source;
  return to.coalesce() == view.coalesce() ? from.reshape(view.sizes)
                                          : std::nullopt;
}

static bool isLink(Operation *op) {
  auto insert = dyn_cast_if_present<tensor::InsertSliceOp>(op);
  return insert && isAssembly(insert) && canVisit(getWritten(insert));
}

/// Returns an insertion into the result of `link`, or null.
static tensor::InsertSliceOp getNextLink(tensor::InsertSliceOp link) {
  for (Operation *user : link->getUsers())
    if (isLink(user) && user->getOperand(1) == link.getResult() &&
        user->getBlock() == link->getBlock())
      return cast<tensor::InsertSliceOp>(user);
  return {};
}

/// Lets `op` read `start` or an inserted tensor, if one has all its elements.
/// Returns whether it did.
static bool forwardView(ViewOp op, const LastWriters &writers,
                        const View &start) {
  std::optional<View> view = View::of(op);
  FailureOr<tensor::InsertSliceOp> writer = failure();
  if (canVisit(*view))
    writer = writers.find(*view);
  if (failed(writer))
    return false;
  if (*writer) {
    view = readInserted(*view, *writer);
  } else {
    view->source = start.source;
    view->offset += start.offset;
  }
  if (IRRewriter rewriter(op); view)
    rewriter.replaceOp(op, view->buildAs(rewriter, op.getLoc(), op.getType()));
  return view.has_value();
}

/// Forwards the views along the chain that starts with `link`, and adds its
/// links to `seen`. A branch is a chain of its own. Returns whether anything
/// changed.
static bool forwardChain(tensor::InsertSliceOp link,
                         DenseSet<Operation *> &seen) {
  View start = View::of(link.getDest());
  if (!start.isDense())
    return false;
  bool changed = false;
  LastWriters writers;
  // The links since the last one that something besides the chain reads.
  DenseSet<Operation *> unread;
  while (true) {
    seen.insert(link);
    View to = getWritten(link);
    tensor::InsertSliceOp hidden =
        writers.find(to).value_or(tensor::InsertSliceOp());
    writers.record(link, to);
    if (unread.contains(hidden) &&
        product(getWritten(hidden).sizes) == product(to.sizes)) {
      IRRewriter(hidden).replaceOp(hidden, hidden.getDest());
      changed = true;
    }

    // The finished tensor is as good a place to read as any.
    tensor::InsertSliceOp next = getNextLink(link);
    if (!next)
      return changed;
    for (Operation *user : llvm::to_vector(link->getUsers()))
      if (auto view = dyn_cast<ViewOp>(user))
        changed |= forwardView(view, writers, start);
    if (link->hasOneUse())
      unread.insert(link);
    else
      unread = DenseSet<Operation *>();
    link = next;
  }
}

namespace {
struct ForwardSlicesPass
    : ingot::impl::ForwardSlicesPassBase<ForwardSlicesPass> {
  void runOnOperation() override {
    SmallVector<tensor::InsertSliceOp> inserts;
    getOperation().walk(
        [&](tensor::InsertSliceOp insert) { inserts.push_back(insert); });
    DenseSet<Operation *> seen;
    bool changed = false;
    for (tensor::InsertSliceOp insert : inserts)
      if (!seen.contains(insert) && isLink(insert))
        changed |= forwardChain(insert, seen);
    if (!changed)
      markAllAnalysesPreserved();
  }
};
} // namespace
