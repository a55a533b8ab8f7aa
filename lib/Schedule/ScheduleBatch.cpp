//===- ScheduleBatch.cpp - Vectors for the rows of a batch ----------------===//

#include "Schedules.h"
#include "ingot/Dialect/Weights.h"

using namespace mlir;
using namespace mlir::ingot;

/// Each vector has one sum in flight, and four cover the latency of an add.
static constexpr int64_t kBatchVectors = 4;

Schedule ingot::scheduleBatch(BatchOp batch, const Target &target) {
  // Narrower elements are widened to 32 bits as soon as there is arithmetic.
  int64_t bytes = sizeof(float);
  batch.walk([&](Operation *op) {
    for (Type type : op->getResultTypes())
      if (type.isIntOrFloat())
        bytes = std::max(bytes, getElementBytes(type));
  });
  Schedule s{KernelKind::Batch};
  s.lanes = std::max<int64_t>(target.vectorBytes / bytes, 1);
  s.vectors = kBatchVectors;
  return s;
}
