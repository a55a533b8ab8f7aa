//===- UnsupportedOps.cpp - All that a model would need -------------------===//

#include "ingot/Lowering/UnsupportedOps.h"

#include "ingot/Lowering/Refusal.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::ingot::lowering;

void UnsupportedOps::add(const std::string &op, StringRef place) {
  if (Uses &uses = ops[op]; uses.count++ == 0)
    uses.first = place;
}

void UnsupportedOps::requireNone() const {
  SmallVector<std::string> entries;
  for (const auto &[name, uses] : ops)
    entries.push_back((name + " (" + Twine(uses.count) +
                       (uses.count == 1 ? ", " : ", first ") + noun + " '" +
                       uses.first + "')")
                          .str());
  require(entries.empty(), "the model has ops that cannot be compiled: " +
                               llvm::join(entries, ", "));
}
