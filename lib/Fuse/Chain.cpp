//===- Chain.cpp - Kernels that run band by band together -----------------===//

#include "ingot/Fuse/Chain.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace mlir;
using namespace mlir::ingot;

Type ChainLink::getElementType() const {
  return getElementTypeOrSelf(nest.writes.front().access.source);
}

/// A window tells an image's rows from its columns. Without one, they and the
/// batch have become one loop.
static bool hasRowLoop(const ChainLink &link) {
  return link.nest.getResultLoops().size() > 2;
}

/// Returns `group` as a link, with the height that its own loops show, if any.
static std::optional<ChainLink> readLink(FusedOp group) {
  ScheduleAttr schedule = group.getScheduleAttr();
  if (!schedule || schedule.getPack() ||
      (schedule.getKind() != KernelKind::Contraction &&
       schedule.getKind() != KernelKind::Window))
    return std::nullopt;
  std::optional<Nest> nest = Nest::ofKernel(*group.getBody());
  if (!nest || nest->writes.size() != 1 ||
      !group.getOps<tensor::InsertSliceOp>().empty() ||
      llvm::any_of(llvm::concat<Operation *>(nest->head.ops, nest->tail.ops),
                   llvm::IsaPred<tensor::ExtractOp>))
    return std::nullopt;
  SmallVector<int64_t> loops = nest->getResultLoops();
  int64_t count = std::ssize(loops);
  if (count < 2 || count > 4 || schedule.getVectorLoop() != count - 1 ||
      schedule.getRowLoop() != count - 2 ||
      nest->getDenseOrder(nest->writes.front().access) != loops)
    return std::nullopt;

  ChainLink link{group, schedule, std::move(*nest)};
  if (count == 4) {
    link.batchLoop = 0;
    link.bandLoop = 1;
  }
  // Register tiles skip padding only where their place is static, which it is
  // not along the loop that is cut into bands.
  if (!hasRowLoop(link) && link.nest.findBound(link.bandLoop))
    return std::nullopt;
  if (hasRowLoop(link))
    link.height = link.nest.loops[link.bandLoop].extent.getStatic().value_or(0);
  return link;
}

/// Returns how `link` reads the result of `producer`, if only its head does,
/// and only in one way.
static const Access *findLinkRead(const ChainLink &link, FusedOp producer) {
  auto isOfProducer = [&](const Element &read) {
    return read.access.source == producer.getResult(0);
  };
  const Formula &head = link.nest.head;
  if (!producer.getResult(0).hasOneUse() ||
      llvm::count_if(head.reads, isOfProducer) != 1 ||
      llvm::any_of(link.nest.tail.reads, isOfProducer))
    return nullptr;
  return &llvm::find_if(head.reads, isOfProducer)->access;
}

/// Returns the length of the rows that the window of `link` steps over.
static int64_t getReadRowElements(const ChainLink &link, const Access &read) {
  int64_t widest = 0;
  for (int64_t loop : link.nest.getLoops(Role::Reduction))
    widest = std::max(widest, read.strides[loop].getFactor());
  return std::gcd(read.strides[link.bandLoop].getFactor(), widest);
}

static Extent countElementsOfLink(const ChainLink &link) {
  return product(link.nest.getExtents(link.nest.getResultLoops()));
}

/// Cuts the result of `link`, whose height is known, into rows.
static LogicalResult findRows(ChainLink &link, const Extent &batch) {
  const Nest &nest = link.nest;
  std::optional<Extent> row =
      countElementsOfLink(link).divide(batch * link.height);
  if (!row || !row->isStatic() || *row == 0)
    return failure();
  link.rowElements = row->getFactor();
  std::optional<Extent> unit =
      row->divide(nest.writes.front().access.strides[link.bandLoop]);
  if (!unit)
    return failure();
  link.unit = unit->getFactor();
  return success(!hasRowLoop(link) ||
                 batch == (link.batchLoop < 0 ? 1 : nest.loops[0].extent));
}

/// Finds the rows of `producer` that a row of `link` takes through `read`.
static LogicalResult findReadRows(ChainLink &link, const Access &read,
                                  const ChainLink &producer) {
  const Nest &nest = link.nest;
  int64_t row = producer.rowElements;
  int64_t image = row * producer.height;
  std::optional<int64_t> first = read.offset.getStatic();
  if (!first || !llvm::all_of(read.strides, [](const Extent &stride) {
        return stride.isStatic() && stride.getFactor() >= 0;
      }))
    return failure();

  // How far the loops reach within a row. A padded axis ends where its data do.
  int64_t reach = 0;
  SmallVector<const Bound *> seen;
  for (int64_t loop : llvm::seq(link.bandLoop + 1, nest.getNumLoops())) {
    int64_t stride = read.strides[loop].getFactor();
    std::optional<int64_t> extent = nest.loops[loop].extent.getStatic();
    const Bound *bound = llvm::find_if(read.bounds, [&](const Bound &padded) {
      return padded.steps[loop] != 0;
    });
    if (!extent)
      return failure();
    if (stride % row == 0) {
      link.span += (*extent - 1) * (stride / row);
    } else if (bound == read.bounds.end()) {
      reach += (*extent - 1) * stride;
    } else if (!llvm::is_contained(seen, bound)) {
      seen.push_back(bound);
      stride /= bound->steps[loop];
      reach += (bound->size - 1) * stride;
      *first -= bound->start * stride;
    }
  }
  link.start = llvm::divideFloorSigned(*first, row);
  reach += llvm::mod(*first, row);
  if (!hasRowLoop(link))
    reach += (link.unit - 1) * read.strides[link.bandLoop].getFactor();

  int64_t step = link.unit * read.strides[link.bandLoop].getFactor();
  link.pace = step / row;
  bool keepsToImages =
      hasRowLoop(link)
          ? link.batchLoop < 0 || (read.strides[link.batchLoop] == image &&
                                   !nest.findBound(link.batchLoop))
          : step == row && link.start == 0 && link.span == 1;
  int64_t end = ((link.height - 1) * link.pace) + link.start + link.span;
  const Bound *bound = nest.findBound(link.bandLoop);
  bool isPadded = bound && !read.bounds.empty();
  bool staysInside = isPadded ? bound->start == link.start &&
                                    bound->size <= producer.height &&
                                    bound->steps[link.bandLoop] == link.pace
                              : link.start >= 0 && end <= producer.height;
  return success(reach < row && step % row == 0 && link.pace >= 1 &&
                 link.pace <= link.span && keepsToImages && staysInside);
}

std::optional<Chain> Chain::of(ArrayRef<FusedOp> groups) {
  Chain chain;
  SmallVector<ChainLink, 0> &links = chain.links;
  for (FusedOp group : groups) {
    std::optional<ChainLink> link = readLink(group);
    if (!link || (!links.empty() && !findLinkRead(*link, links.back().op)))
      return std::nullopt;
    links.push_back(std::move(*link));
  }
  ChainLink *window = llvm::find_if(links, hasRowLoop);
  if (links.size() < 2 || window == links.end())
    return std::nullopt;
  chain.batch = window->batchLoop < 0 ? 1 : window->nest.loops[0].extent;

  // A link with no window keeps the height of the one before it.
  int64_t height = 0;
  if (window != links.begin()) {
    const ChainLink &before = *std::prev(window);
    int64_t row =
        getReadRowElements(*window, *findLinkRead(*window, before.op));
    height = countElementsOfLink(before)
                 .divide(chain.batch * row)
                 .value_or(0)
                 .getFactor();
  }
  const ChainLink *producer = nullptr;
  for (ChainLink &link : links) {
    height = link.height = hasRowLoop(link) ? link.height : height;
    if (failed(findRows(link, chain.batch)) ||
        (producer && failed(findReadRows(
                         link, *findLinkRead(link, producer->op), *producer))))
      return std::nullopt;
    producer = &link;
  }
  return chain;
}

std::optional<Chain> Chain::ofKernel(Block &body) {
  auto groups = llvm::to_vector(body.getOps<FusedOp>());
  if (groups.empty() || !llvm::equal(body.getTerminator()->getOperands(),
                                     groups.back().getResults()))
    return std::nullopt;
  return of(groups);
}

std::optional<SmallVector<ChainBand>> Chain::getBands(int64_t step) const {
  SmallVector<ChainBand> bands{{step, step, 0}};
  for (const ChainLink &reader : llvm::reverse(llvm::drop_begin(links))) {
    ChainBand band{((bands.front().rows - 1) * reader.pace) + reader.span,
                   bands.front().advance * reader.pace,
                   reader.span - reader.pace};
    if (band.kept > band.advance)
      return std::nullopt;
    bands.insert(bands.begin(), band);
  }
  return bands;
}
