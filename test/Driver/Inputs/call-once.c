// Calls grow.mlir on the C library's heap.

#include "grow.h"

#include <stdlib.h>

static void *allocate(void *self, size_t bytes) { return malloc(bytes); }
static void release(void *self, void *block) { free(block); }

int main(void) {
  const float x[] = {1, 2, 3};
  const int64_t steps = 4, keep = 5, at = 1;
  const void *inputs[] = {x, &steps, &keep, &at};
  float found;
  void *outputs[] = {NULL, &found, NULL};
  int64_t sizes[GROW_NUM_OUTPUT_AXES];
  struct ingot_allocator allocator = {NULL, allocate, release};
  size_t bytes = grow_arena_bytes(NULL, 1);
  struct ingot_call call = {.size = sizeof call,
                            .arena =
                                aligned_alloc(INGOT_ARENA_ALIGNMENT, bytes),
                            .arena_bytes = bytes,
                            .inputs = inputs,
                            .outputs = outputs,
                            .output_sizes = sizes,
                            .allocator = &allocator};
  int status = grow_run_ex(&call);
  free(outputs[0]);
  free(outputs[2]);
  free(call.arena);
  return status;
}
