//===- Findings.h - What a check has found ----------------------*- C++ -*-===//

#ifndef INGOT_CHECK_FINDINGS_H
#define INGOT_CHECK_FINDINGS_H

#include "ingot/Check/Distance.h"
#include "llvm/Support/raw_ostream.h"

#include <optional>

namespace mlir::ingot::check {

/// A tensor beside its reference.
struct Comparison {
  Comparison(const runtime::Tensor &actual, const runtime::Tensor &wanted,
             const Distance &distance, const Distance &tolerance);

  bool agrees() const { return distance.isWithin(tolerance); }

  /// Returns whether the tolerance is so wide that a fault can hide in it.
  bool isLoose() const { return tolerance.rms > 0.1; }

  /// The type and the shape.
  std::string tensor;
  /// Says what is worst, such as "element [0, 3] is 1.5, not 2".
  std::string worst;
  Distance distance;
  Distance tolerance;
};

struct Culprit {
  std::string node;
  Comparison comparison;
  /// The node's op, if that is known.
  std::string op;
};

struct Findings {
  struct Input {
    std::string name;
    std::string tensor;
    bool isMadeUp;
  };

  struct Output {
    std::string name;
    /// Absent if other outputs are expected, but not this one.
    std::optional<Comparison> comparison;
  };

  bool agree() const;
  void writeText(llvm::raw_ostream &os) const;
  /// docs/check.md lists the keys.
  void writeJson(llvm::raw_ostream &os) const;

  std::vector<Input> inputs;
  std::vector<Output> outputs;
  /// Whether the reference is given outputs, and not the generic path.
  bool hasExpected = false;
  /// Whether those differ although the generic path is like the tuned build.
  bool pathsAgree = false;
  /// The first node that differs.
  std::optional<Culprit> culprit;
};

} // namespace mlir::ingot::check

#endif // INGOT_CHECK_FINDINGS_H
