//===- Formula.cpp - Scalar code, and the elements it reads ---------------===//

#include "ingot/Nest/Formula.h"

#include "ingot/Analysis/Divisions.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::ingot;

void Formula::addRead(Element read) {
  for (const Element &earlier : reads)
    if (earlier.access == read.access)
      return addAlias(read.scalar, earlier.scalar);
  reads.push_back(std::move(read));
}

void Formula::addAlias(Value scalar, Value definition) {
  if (scalar != definition)
    aliases[scalar] = definition;
}

Value Formula::resolve(Value scalar) const {
  while (Value definition = aliases.lookup(scalar))
    scalar = definition;
  return scalar;
}

void Formula::append(const Formula &other) {
  for (const Element &read : other.reads)
    addRead(read);
  ops.append(other.ops);
  aliases.insert_range(other.aliases);
}

SmallVector<Access> Formula::getAccesses() const {
  SmallVector<Access> accesses;
  for (const Element &read : reads)
    accesses.push_back(read.access);
  return accesses;
}

bool Formula::isHarmless() const {
  return llvm::none_of(ops, [](Operation *op) {
    return mayTrap(op) || isa<tensor::ExtractOp>(op);
  });
}

int64_t Formula::estimateCycles() const {
  // A math function is a polynomial, and a divider takes a vector at a time.
  constexpr int64_t kLongOpCycles = 8;
  int64_t cycles = std::ssize(reads) + 1;
  for (Operation *op : ops)
    cycles += isa<math::MathDialect>(op->getDialect()) || isa<arith::DivFOp>(op)
                  ? kLongOpCycles
                  : 1;
  return cycles;
}

SmallVector<Value> Formula::build(OpBuilder &b, ValueRange elements,
                                  ValueRange results, IRMapping mapping) const {
  for (auto [read, element] : llvm::zip_equal(reads, elements))
    mapping.map(read.scalar, element);
  auto lookup = [&](Value scalar) {
    return mapping.lookupOrDefault(resolve(scalar));
  };
  for (Operation *op : ops) {
    Operation *clone = b.clone(*op);
    clone->setOperands(llvm::map_to_vector(op->getOperands(), lookup));
    mapping.map(op->getResults(), clone->getResults());
  }
  return llvm::map_to_vector(results, lookup);
}

bool ingot::mayTrap(Operation *op) {
  // Upstream calls some of these speculatable whatever their divisor is.
  return dividesIntegers(op) &&
         !matchPattern(op->getOperand(1), m_IntRangeWithoutZeroU());
}

int64_t ingot::findTransposedLoop(ArrayRef<Access> reads, int64_t vectorLoop) {
  for (const Access &read : reads) {
    const Extent *unit = llvm::find(read.strides, 1);
    if (read.source && read.variesAlong(vectorLoop) &&
        read.strides[vectorLoop] != 1 && unit != read.strides.end())
      return unit - read.strides.begin();
  }
  return -1;
}

SmallVector<Value> ingot::buildElements(OpBuilder &b, Location loc,
                                        ArrayRef<Access> accesses,
                                        ValueRange arguments) {
  SmallVector<Value> elements;
  for (const Access &access : accesses) {
    if (access.source) {
      elements.push_back(arguments.front());
      arguments = arguments.drop_front();
      continue;
    }
    Offset position = access.offset;
    for (auto [loop, stride] : llvm::enumerate(access.strides))
      if (stride != 0)
        position +=
            Extent::of(linalg::IndexOp::create(b, loc, loop).getResult()) *
            stride;
    elements.push_back(position.buildValue(b, loc));
  }
  return elements;
}
