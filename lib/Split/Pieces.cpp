//===- Pieces.cpp - The nests that a group is split into ------------------===//

#include "Pieces.h"

#include "ingot/Fuse/NestWriter.h"

using namespace mlir;
using namespace mlir::ingot;

Formula ScalarCode::getFormula() {
  Formula formula;
  llvm::append_range(formula.ops, llvm::make_pointer_range(block));
  return formula;
}

Access ingot::getDenseAccess(const Nest &nest, Value tensor,
                             ArrayRef<int64_t> loops) {
  Access access{tensor, {}, Shape(nest.getNumLoops(), 0)};
  for (auto [loop, stride] :
       llvm::zip_equal(loops, getDenseStrides(nest.getExtents(loops))))
    access.strides[loop] = nest.loops[loop].extent == 1 ? 0 : stride;
  return access;
}

Nest ingot::getPart(Nest nest, int64_t loop, const Extent &first,
                    const Extent &count) {
  nest.loops[loop].extent = count;
  nest.forEachAccess(
      [&](Access &access) { access.offset += access.strides[loop] * first; });
  return nest;
}

Value ingot::writeTotals(OpBuilder &b, Location loc, Nest nest) {
  Value total = nest.anchor->getResult(0);
  nest.tail = {};
  nest.writes = {{total, getDenseAccess(nest, total, nest.getResultLoops())}};
  nest.coalesce();
  return writeNest(b, loc, nest).front();
}

Value ingot::buildTotals(OpBuilder &b, Location loc, const Nest &nest) {
  auto buildBody = [&](OpBuilder &inside) -> SmallVector<Value> {
    return {writeTotals(inside, loc, nest)};
  };
  return buildFused(b, loc, buildBody).getResult(0);
}

Nest ingot::getResultNest(const Nest &nest) {
  Nest results;
  for (int64_t loop : nest.getResultLoops())
    results.loops.push_back({nest.loops[loop].extent, Role::Parallel});
  results.writes = nest.writes;
  return results;
}

SmallVector<Value> ingot::writeTail(OpBuilder &b, Location loc,
                                    const Nest &nest, Formula code,
                                    Value element) {
  Nest results = getResultNest(nest);
  code.addAlias(nest.anchor->getResult(0), element);
  code.append(nest.tail);
  results.tail = std::move(code);
  results.forEachAccess(
      [&](Access &access) { access.strides.resize(results.getNumLoops()); });
  results.coalesce();
  return writeNest(b, loc, results);
}
