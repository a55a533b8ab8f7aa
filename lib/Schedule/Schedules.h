//===- Schedules.h - One schedule for each kind of kernel -------*- C++ -*-===//

#ifndef INGOT_LIB_SCHEDULE_SCHEDULES_H
#define INGOT_LIB_SCHEDULE_SCHEDULES_H

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Nest/Assembly.h"
#include "ingot/Target/Target.h"

namespace mlir::ingot {

/// With fewer tasks than this, some threads wait while others finish.
constexpr int64_t kEnoughTasks = 16;

/// The fields of an `#ingot.schedule`, while they are being decided.
struct Schedule {
  KernelKind kind = KernelKind::Generic;
  int64_t vectorLoop = -1;
  int64_t lanes = 1;
  int64_t vectors = 1;
  int64_t rowLoop = -1;
  int64_t rows = 1;
  int64_t unroll = 1;
  int64_t taskRows = 1;
  int64_t taskColumns = 1;
  bool byColumns = false;
  bool pack = false;
  bool prefetch = false;
  int64_t threads = 1;
  int64_t group = 1;
  int64_t panelWidth = 0;
  int64_t taskDepth = 0;
  int64_t patchHeight = 1;
  int64_t patchWidth = 1;

  ScheduleAttr build(MLIRContext *context) const;
};

/// Returns how many times over a scalable vector most likely has its lanes.
int64_t countUsualBlocks(const Target &target);

/// Returns the lanes of a vector along `loop`: as many as a register holds of
/// the widest element that `nest` stores, and no more than the loop can use.
/// For scalable vectors this is an upper bound, and for scalar code it is 1.
int64_t chooseLanes(const Nest &nest, int64_t loop, const Target &target);

/// Returns the innermost parallel loop other than `vectorLoop`, or -1.
int64_t getNextParallelLoop(const Nest &nest, int64_t vectorLoop);

Schedule scheduleElementwise(const Nest &nest, const Target &target);
Schedule scheduleAssembly(const Assembly &assembly, const Target &target);

/// Schedules a softmax, a norm, or a reduction that is vectorized along `row`.
Schedule scheduleRows(const Nest &nest, int64_t row, const Target &target);

/// Schedules a reduction as a contraction, a window or rows.
Schedule scheduleReduction(const Nest &nest, const Target &target);

Schedule scheduleAttention(const Nest &nest, const Target &target);
Schedule scheduleBatch(BatchOp batch, const Target &target);

/// Returns the loops that move `read`, in the order of a packed operand's axes.
SmallVector<int64_t> getPackedLoops(const Nest &nest, const Access &read,
                                    int64_t vectorLoop);

/// Returns whether `read` is of a weight that can be cut into panels along
/// `vectorLoop`.
bool canPackWeight(const Nest &nest, const Access &read, int64_t vectorLoop);

} // namespace mlir::ingot

#endif // INGOT_LIB_SCHEDULE_SCHEDULES_H
