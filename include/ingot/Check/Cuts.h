//===- Cuts.h - A model, up to one of its nodes -----------------*- C++ -*-===//

#ifndef INGOT_CHECK_CUTS_H
#define INGOT_CHECK_CUTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

#include <string>
#include <vector>

namespace mlir::ingot::check {

/// The places between nodes at which an imported model can end. Control flow
/// counts as one node, and a node that follows from constants as none.
class Cuts {
public:
  /// A tensor that some cut leaves for later nodes.
  struct Tap {
    Value tensor;
    /// It is live at the cuts from `first` up to, but not including, `end`.
    size_t first;
    size_t end;
  };

  explicit Cuts(ModuleOp module);

  size_t size() const { return lastOps.size(); }
  ArrayRef<Tap> getTaps() const { return taps; }

  /// Returns the name of the node that comes last before `cut`.
  std::string getNode(size_t cut) const;

  /// Returns the cut after the node that computes an output, if a node does.
  std::optional<size_t> findProducer(size_t output) const;

  /// Returns the numbers of the taps that are live at `cut`.
  SmallVector<size_t> getLiveTaps(size_t cut) const;

  /// Returns a copy of the model that ends at `cut`, and whose outputs are
  /// `outputs`, which are numbers of taps.
  OwningOpRef<ModuleOp> cloneUpTo(size_t cut, ArrayRef<size_t> outputs) const;

private:
  ModuleOp module;
  Block *body;
  std::vector<Operation *> lastOps;
  std::vector<Tap> taps;
  /// The first cut after each op.
  DenseMap<Operation *, size_t> cutAfter;
};

} // namespace mlir::ingot::check

#endif // INGOT_CHECK_CUTS_H
