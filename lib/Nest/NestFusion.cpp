//===- NestFusion.cpp - Join nests across reshapes ------------------------===//
//
// A consumer that reads a producer's result through reshapes and transposes
// walks the same elements with other loops. Splitting the loops of both until
// they are the same pairs them up, and then either nest's code can run in the
// other.
//
//===----------------------------------------------------------------------===//

#include "ingot/Nest/Nest.h"

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// Pairs of a producer's loop and the consumer's loop that walks the same axis.
struct LoopPairs {
  SmallVector<int64_t> producer;
  SmallVector<int64_t> consumer;
};
} // namespace

/// Splits the loops that move `access`, which belongs to `nest`, into `shape`.
static FailureOr<SmallVector<int64_t>>
splitInto(Nest &nest, const Access &access, ArrayRef<Extent> shape) {
  while (std::optional<SmallVector<int64_t>> order =
             nest.getDenseOrder(access)) {
    Shape extents = nest.getExtents(*order);
    auto [extent, wanted] = std::mismatch(extents.rbegin(), extents.rend(),
                                          shape.rbegin(), shape.rend());
    if (extent == extents.rend() || wanted == shape.rend())
      return *order;
    if (failed(nest.split((*order)[extents.rend() - extent - 1], *wanted)))
      break;
  }
  return failure();
}

/// Splits the loops of two nests until `write` and `read` use matching ones.
static FailureOr<LoopPairs> pairLoops(Nest &producer, const Access &write,
                                      Nest &consumer, const Access &read) {
  std::optional<SmallVector<int64_t>> writeOrder =
      producer.getDenseOrder(write);
  std::optional<SmallVector<int64_t>> readOrder = consumer.getDenseOrder(read);
  if (!writeOrder || !readOrder || !read.offset.isZero() ||
      !read.bounds.empty())
    return failure();
  std::optional<Shape> shape = refineShapes(producer.getExtents(*writeOrder),
                                            consumer.getExtents(*readOrder));
  if (!shape)
    return failure();
  FailureOr<SmallVector<int64_t>> producerLoops =
      splitInto(producer, write, *shape);
  FailureOr<SmallVector<int64_t>> consumerLoops =
      splitInto(consumer, read, *shape);
  if (failed(producerLoops) || failed(consumerLoops))
    return failure();
  return LoopPairs{*producerLoops, *consumerLoops};
}

/// Moves the accesses of `nest` from its loops `from` to the loops `to` of
/// `host`.
static void moveToLoops(Nest &nest, ArrayRef<int64_t> from, const Nest &host,
                        ArrayRef<int64_t> to) {
  nest.forEachAccess([&](Access &access) {
    Shape strides(host.getNumLoops(), 0);
    for (auto [oldLoop, newLoop] : llvm::zip_equal(from, to))
      strides[newLoop] = access.strides[oldLoop];
    access.strides = strides;
  });
}

/// Returns whether `read` meets an element again along one of `loops`.
static bool repeats(const Nest &nest, const Access &read,
                    ArrayRef<int64_t> loops) {
  return llvm::any_of(loops, [&](int64_t loop) {
    return nest.loops[loop].extent != 1 && !read.variesAlong(loop);
  });
}

static Element *findElement(MutableArrayRef<Element> elements, Value source) {
  auto *found = llvm::find_if(
      elements, [&](const Element &e) { return e.access.source == source; });
  return found == elements.end() ? nullptr : found;
}

LogicalResult Nest::appendConsumer(Nest consumer) {
  Nest joined = *this;
  auto *link = llvm::find_if(consumer.tail.reads, [&](const Element &read) {
    return findElement(joined.writes, read.access.source);
  });
  if (consumer.anchor || link == consumer.tail.reads.end() ||
      repeats(consumer, link->access, consumer.getResultLoops()))
    return failure();
  FailureOr<LoopPairs> pairs =
      pairLoops(joined, findElement(joined.writes, link->access.source)->access,
                consumer, link->access);
  if (failed(pairs))
    return failure();
  moveToLoops(consumer, pairs->consumer, joined, pairs->producer);

  for (Element &read : std::exchange(consumer.tail.reads, {})) {
    Element *write = findElement(joined.writes, read.access.source);
    if (!write)
      joined.tail.addRead(read);
    else if (write->access == read.access)
      joined.tail.addAlias(read.scalar, write->scalar);
    else
      return failure();
  }
  joined.tail.append(consumer.tail);
  joined.writes.append(consumer.writes);
  *this = std::move(joined);
  return success();
}

LogicalResult Nest::inlineProducer(Nest producer) {
  if (producer.anchor || producer.writes.size() != 1)
    return failure();
  Element &write = producer.writes.front();
  Nest joined = *this;
  SmallVector<Access *> reads;
  joined.forEachAccess([&](Access &access) {
    if (access.source == write.access.source)
      reads.push_back(&access);
  });
  if (reads.size() != 1)
    return failure();
  Access &read = *reads.front();
  FailureOr<LoopPairs> pairs = pairLoops(producer, write.access, joined, read);
  if (failed(pairs))
    return failure();

  bool isCopy = producer.isCopy();
  moveToLoops(producer, pairs->producer, joined, pairs->consumer);
  if (isCopy) {
    read = producer.tail.reads.front().access;
    *this = std::move(joined);
    return success();
  }

  bool inHead = findElement(joined.head.reads, read.source);
  Formula &formula = inHead ? joined.head : joined.tail;
  Element *element = findElement(formula.reads, read.source);
  SmallVector<int64_t> running =
      inHead ? llvm::to_vector(llvm::seq(joined.getNumLoops()))
             : joined.getResultLoops();
  // An attention's head runs along neither its features nor its depth, but its
  // region cannot hold indices, so it only ever takes copies.
  if (!element || repeats(joined, read, running) ||
      (inHead && !getLoops(Role::Key).empty()))
    return failure();
  producer.tail.addAlias(element->scalar, write.scalar);
  formula.reads.erase(element);
  producer.tail.append(formula);
  formula = std::move(producer.tail);
  *this = std::move(joined);
  return success();
}
