//===- GpuSchedules.h - One GPU schedule for each kind ----------*- C++ -*-===//

#ifndef INGOT_LIB_SCHEDULE_GPU_GPUSCHEDULES_H
#define INGOT_LIB_SCHEDULE_GPU_GPUSCHEDULES_H

#include "../Schedules.h"

namespace mlir::ingot {

/// The multiprocessors of an H100. A kernel with fewer blocks leaves some idle.
/// No schedule follows the compiling machine's own device.
constexpr int64_t kMultiprocessors = 132;

Schedule scheduleGpuElementwise(const Nest &nest, const Target &target);
Schedule scheduleGpuAssembly(const Assembly &assembly, const Target &target);
Schedule scheduleGpuBatch(BatchOp batch, const Target &target);

/// Schedules a softmax, a norm or a summarize along the loop `row`.
Schedule scheduleGpuRows(const Nest &nest, int64_t row, const Target &target);

/// Schedules a reduction in which a team of threads shares each result, if that
/// beats a thread for each.
std::optional<Schedule> scheduleGpuReducedRows(const Nest &nest);

/// Schedules a reduction as a contraction, a window or rows.
Schedule scheduleGpuReduction(const Nest &nest, const Target &target);

/// Schedules a reduction in which each thread has results of its own.
Schedule scheduleGpuWindow(const Nest &nest, const Target &target);

Schedule scheduleGpuAttention(const Nest &nest, const Target &target);

} // namespace mlir::ingot

#endif // INGOT_LIB_SCHEDULE_GPU_GPUSCHEDULES_H
