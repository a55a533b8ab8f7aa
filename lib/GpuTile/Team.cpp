//===- Team.cpp - The threads that share a row ----------------------------===//

#include "Team.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

#include <functional>

using namespace mlir;
using namespace mlir::ingot;

Index Team::getNumber() const {
  Index thread = b.getThread();
  return thread / (size * stride) * stride + thread % stride;
}

void Team::shuffle(Scalars &values, int64_t members, Combine combine) const {
  for (int64_t distance = 1; distance < members; distance *= 2)
    for (Value &value : values)
      value = combine(value, b.shuffleXor(value, distance * stride));
}

Scalars Team::reduce(Scalars values, Combine combine) const {
  int64_t together =
      std::clamp<int64_t>(b.getTarget().subgroupSize / stride, 1, size);
  shuffle(values, together, combine);
  if (together == size || values.empty())
    return values;

  // Each subgroup posts its part. Every reduction has a buffer of its own, so
  // no second barrier has to wait for the readers.
  int64_t parts = size / together;
  Index thread = b.getThread();
  Index member = getMember();
  Index first = thread / (size * stride) * (parts * stride) + thread % stride;
  Scalars buffers = llvm::map_to_vector(values, [&](Value value) {
    return b.addShared(value.getType(), b.getThreads() / together);
  });
  b.addIf(b.isEqual(member % together, 0), [&] {
    for (auto [buffer, value] : llvm::zip_equal(buffers, values))
      b.storeAt(buffer, first + member / together * stride, value);
  });
  b.addBarrier();

  int64_t readers = std::min(together, parts);
  first = first + member % readers * stride;
  for (auto [buffer, value] : llvm::zip_equal(buffers, values)) {
    value = b.loadAt(buffer, first).front();
    for (int64_t part = readers; part < parts; part += readers)
      value = combine(value, b.loadAt(buffer, first + part * stride).front());
  }
  shuffle(values, readers, combine);
  return values;
}

Scalars Team::sum(Scalars values) const {
  auto isConstant = [](Value value) {
    return matchPattern(value, m_Constant());
  };
  Scalars sums = reduce(
      llvm::filter_to_vector(values, std::not_fn(isConstant)),
      [&](Value lhs, Value rhs) { return arith::AddFOp::create(b, lhs, rhs); });
  const Value *sum = sums.begin();
  for (Value &value : values)
    value = isConstant(value)
                ? b.createOrFold<arith::MulFOp>(
                      value,
                      b.getConstant(value.getType(), static_cast<double>(size)))
                : *sum++;
  return values;
}
