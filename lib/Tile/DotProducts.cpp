//===- DotProducts.cpp - Tiles whose steps take groups of terms -----------===//

#include "DotProducts.h"

#include "ingot/Nest/ByteProduct.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::ingot;

static Value buildFactor(KernelBuilder &b, const NarrowFactor &factor,
                         Value element) {
  Value wide = convertScalarToDtype(b, b.getLoc(), element, b.getI32Type(),
                                    factor.isUnsigned);
  if (factor.zeroPoint == 0)
    return wide;
  return arith::SubIOp::create(
      b, wide, arith::ConstantIntOp::create(b, factor.zeroPoint, 32));
}

void ingot::addDotProducts(KernelBuilder &b, const Nest &nest, const Tile &box,
                           VectorPlan plan, ArrayRef<Access> inputs,
                           Access sums) {
  std::optional<ByteProduct> product = ByteProduct::of(nest, plan.loop);
  if (!product)
    llvm_unreachable("only such a nest suits a schedule with groups");
  SmallVector<Access> reads;
  for (const NarrowFactor *factor : {&product->input, &product->weight})
    for (auto [read, access] : llvm::zip(nest.head.reads, inputs))
      if (read.scalar == factor->read.scalar)
        reads.push_back(access);
  llvm::append_range(reads, inputs.drop_front(nest.head.reads.size()));
  Access &input = reads[0];
  Access &weights = reads[1];
  weights.strides[plan.loop] = plan.group;
  weights.offset += box[plan.loop].start * (1 - plan.group);

  // The depth now counts groups. The loop within one becomes the outermost
  // reduction, where it leaves the innermost to be merged and unrolled.
  int64_t terms = nest.getLoops(Role::Reduction).front();
  for (Access &read : reads) {
    read.strides[product->depth] = read.strides[product->depth] * plan.group;
    read.strides.insert(read.strides.begin() + terms, 1);
  }
  sums.strides.insert(sums.strides.begin() + terms, 0);
  Tile grouped = box.withReduction(terms, plan.group);
  auto addGroups = [&](int64_t first, int64_t count) {
    b.addGeneric(grouped.narrow(product->depth + 1, first, count), plan, reads,
                 sums, [&](ValueRange elements) -> SmallVector<Value> {
                   Value x = buildFactor(b, product->input, elements[0]);
                   Value term = arith::MulIOp::create(
                       b, x, buildFactor(b, product->weight, elements[1]));
                   return {arith::AddIOp::create(b, elements.back(), term)};
                 });
  };
  int64_t depth = box[product->depth].extent.getFactor();
  addGroups(0, depth / plan.group);
  // An odd depth reads its last input twice, the second time against a zero.
  input.strides[terms] = 0;
  addGroups(depth / plan.group, depth % plan.group);
}
