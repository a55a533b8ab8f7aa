// Calls Inputs/gpu-lookup.mlir, compiled twice as `first` and `second`, in the
// way that its argument names. It prints each status and result.

#include "Driver.h"
#include "first.h"
#include "second.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DECLARE(member, symbol, parameters) DriverResult symbol parameters;
#define LINK(member, symbol, parameters) .member = symbol,
DRIVER_CALLS(DECLARE)
static struct Driver driver = {DRIVER_CALLS(LINK)};

#define MUST(call) ((call) ? (puts("failed: " #call), exit(1)) : (void)0)

static int32_t tokens[3] = {2, 0, 1};
static float rows[3][4];
static float totals[3];
static int32_t echoed[3];
static const void *const hostInputs[] = {tokens};
static void *const hostOutputs[] = {rows, totals, echoed};

static void show(const char *step, int status) {
  printf("%s: %s\n", step, first_error_string(status));
}

static void showRun(const char *step, int status, int64_t count) {
  printf("%s: %s", step, first_error_string(status));
  for (int64_t i = 0; i < count; ++i)
    printf(" %d=%g,%g", echoed[i], rows[i][3], totals[i]);
  printf("\n");
  memset(totals, 0, sizeof totals);
}

static void runOnHost(struct ingot_gpu_context *context, int64_t count) {
  showRun("run", first_gpu_run(context, &count, hostInputs, hostOutputs),
          count);
}

static void useHostPointers(void) {
  struct ingot_gpu_context *context;
  struct ingot_gpu_context *other;
  const struct ingot_gpu *second = second_descriptor()->gpu;
  MUST(first_gpu_create(0, &context));
  MUST(second->create(0, &other));
  show("early replay", first_gpu_replay(context, 1));
  runOnHost(context, 2);
  runOnHost(context, 2);
  runOnHost(context, 3);
  runOnHost(context, 0);
  runOnHost(context, -1);
  tokens[0] = 3;
  runOnHost(context, 1);
  tokens[0] = 1;
  runOnHost(context, 1);
  show("replay", first_gpu_replay(context, 2));
  int64_t count = 3;
  show("no inputs", first_gpu_run(context, &count, NULL, hostOutputs));
  show("no dims", first_gpu_run(context, NULL, hostInputs, hostOutputs));
  first_gpu_destroy(context);
  showRun("second", second->run(other, &count, hostInputs, hostOutputs), 3);
  second->destroy(other);
  showRun("plain", first_run(NULL, 0, &count, hostInputs, hostOutputs, NULL),
          3);
}

/// Stops at the first failure, and frees all the same.
static void runOnce(int device) {
  struct ingot_gpu_context *context;
  int status = first_gpu_create(device, &context);
  for (int64_t count = 2; count <= 3 && !status; ++count)
    status = first_gpu_run(context, &count, hostInputs, hostOutputs);
  show("once", status);
  first_gpu_destroy(context);
}

static char *allocate(size_t bytes) {
  DeviceAddress address;
  MUST(driver.allocate(&address, bytes));
  return (char *)address;
}

/// The program uses the device as the vendor's own runtime would.
static void openOwnDevice(void) {
  MUST(driver.initialize(0));
#ifndef INGOT_GPU_HIP
  MUST(driver.retainContext(&driver.device.context, 0));
  MUST(driver.pushContext(driver.device.context));
#endif
}

static void closeOwnDevice(void) {
#ifndef INGOT_GPU_HIP
  MUST(driver.popContext(&driver.device.context));
  MUST(driver.releaseContext(0));
#endif
}

static void useDevicePointers(void) {
  openOwnDevice();
  struct ingot_gpu_context *context;
  MUST(first_gpu_create(0, &context));
  int64_t count = 3;
  size_t bytes = first_arena_bytes(&count, 1);
  size_t sizes[] = {sizeof rows, sizeof totals, sizeof echoed, sizeof tokens,
                    bytes};
  void *buffers[5];
  for (int i = 0; i < 5; ++i)
    buffers[i] = allocate(sizes[i]);
  char *arena = buffers[4];
  const void *input = (char *)buffers[3] + 4;
  Stream stream;
  MUST(driver.createStream(&stream, kNonBlockingStream));
#define ENQUEUE(arena, bytes)                                                  \
  first_gpu_enqueue(context, arena, bytes, &count, &input, buffers, stream)
  show("tensor", ENQUEUE(arena, bytes));
  input = buffers[3];
  show("small", ENQUEUE(arena, bytes - 1));
  show("misaligned", ENQUEUE(arena + 16, bytes));
  show("no arena", ENQUEUE(NULL, 0));

  // A capture refuses an allocation and a synchronisation.
  Graph graph;
  Replay replay;
  MUST(driver.beginCapture(stream, 0));
  show("capture", ENQUEUE(arena, bytes));
  MUST(driver.endCapture(stream, &graph));
  MUST(driver.createReplay(&replay, graph, 0));
  for (tokens[0] = -1; tokens[0] < 1; ++tokens[0]) {
    MUST(driver.upload((DeviceAddress)input, tokens, sizeof tokens, stream));
    MUST(driver.startReplay(replay, stream));
    for (int i = 0; i < 3; ++i)
      MUST(driver.download(hostOutputs[i], (DeviceAddress)buffers[i], sizes[i],
                           stream));
    showRun("wait", first_gpu_wait(context, arena, stream), 3);
  }

  first_gpu_destroy(context);
  MUST(driver.destroyReplay(replay));
  MUST(driver.destroyGraph(graph));
  MUST(driver.destroyStream(stream));
  for (int i = 0; i < 5; ++i)
    MUST(driver.release((DeviceAddress)buffers[i]));
  closeOwnDevice();
}

int main(int argc, char **argv) {
  MUST(argc != 2);
  if (strcmp(argv[1], "host") == 0)
    useHostPointers();
  else if (strcmp(argv[1], "device") == 0)
    useDevicePointers();
  else
    runOnce((int)strtol(argv[1], NULL, 10));
  return 0;
}
