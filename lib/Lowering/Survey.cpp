//===- Survey.cpp - What a model's file declares --------------------------===//

#include "ingot/Lowering/Survey.h"

#include "ingot/Lowering/Refusal.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::ingot;

void Survey::addNode(const std::string &op, StringRef node, bool isSupported) {
  if (Uses &uses = ops[op]; uses.count++ == 0)
    uses = {1, node.str(), isSupported};
  opOfNode.try_emplace(node, op);
}

void Survey::requireSupported(StringRef noun) const {
  SmallVector<std::string> entries;
  for (const auto &[name, uses] : ops)
    if (!uses.isSupported)
      entries.push_back((name + " (" + Twine(uses.count) +
                         (uses.count == 1 ? ", " : ", first ") + noun + " '" +
                         uses.firstNode + "')")
                            .str());
  lowering::require(entries.empty(),
                    "the model has ops that cannot be compiled: " +
                        llvm::join(entries, ", "));
}
