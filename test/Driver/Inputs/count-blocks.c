// Calls grow.mlir with an allocator that counts its blocks, and that fails on
// request. It needs no sanitizer, so it finds leaks under an emulator too.

#include "grow.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

struct counter {
  long asked, held, most_held, failing;
};

static void *allocate(void *self, size_t bytes) {
  struct counter *counter = self;
  assert(bytes > 0);
  if (++counter->asked == counter->failing)
    return NULL;
  if (++counter->held > counter->most_held)
    counter->most_held = counter->held;
  return malloc(bytes);
}

static void release(void *self, void *block) {
  struct counter *counter = self;
  assert(block && counter->held > 0);
  --counter->held;
  free(block);
}

static char room[GROW_ARENA_BYTES(1) + INGOT_ARENA_ALIGNMENT];
static const float x[] = {1, 2, 3};
static int64_t steps, keep, at, sizes[GROW_NUM_OUTPUT_AXES];
static float found;
static const void *const inputs[] = {x, &steps, &keep, &at};
static void *outputs[GROW_NUM_OUTPUTS];
static struct counter counter;
static const struct ingot_allocator allocator = {&counter, allocate, release};

static struct ingot_call prepare(void) {
  struct ingot_call call = {0};
  call.size = sizeof call;
  call.arena = room + -(uintptr_t)room % INGOT_ARENA_ALIGNMENT;
  call.arena_bytes = GROW_ARENA_BYTES(1);
  call.inputs = inputs;
  call.outputs = outputs;
  call.output_sizes = sizes;
  call.allocator = &allocator;
  outputs[0] = outputs[2] = NULL;
  outputs[1] = &found;
  return call;
}

/// Checks the results if there are any, and that no block is lost.
static int run(int64_t new_steps, int64_t new_keep, int64_t new_at,
               long failing) {
  struct ingot_call call = prepare();
  steps = new_steps, keep = new_keep, at = new_at;
  counter = (struct counter){0, 0, 0, failing};
  int status = grow_run_ex(&call);
  if (status == INGOT_OK) {
    const float *doubled = outputs[0], *grown = outputs[2];
    assert(sizes[0] == keep && sizes[1] == 1 && sizes[2] == 3 + 3 * steps);
    for (int64_t i = 0; i < sizes[2]; ++i) {
      assert(grown[i] == x[i % 3] + (i < 3 ? 0 : i / 3 - 1));
      assert(i >= keep || doubled[i] == 2 * grown[i]);
    }
    assert(found == doubled[at]);
    release(&counter, outputs[0]);
    release(&counter, outputs[2]);
  } else {
    assert(!outputs[0] && !outputs[2]);
  }
  assert(counter.held == 0);
  return status;
}

static void check_failures(void) {
  for (int64_t trips = 0; trips < 5; ++trips) {
    assert(run(trips, 2, 1, 0) == INGOT_OK);
    long blocks = counter.asked;
    assert(blocks >= trips + 2);
    for (long failing = 1; failing <= blocks; ++failing)
      assert(run(trips, 2, 1, failing) == INGOT_ERROR_OUT_OF_MEMORY);
  }
  // A kernel finds the first two faults, and the host function the others.
  assert(run(2, 4, 4, 0) == INGOT_ERROR_INDEX_RANGE);
  assert(run(2, 0, 0, 0) == INGOT_ERROR_INDEX_RANGE);
  assert(run(2, -1, 0, 0) != INGOT_OK);
  assert(run(2, INT64_MAX, 0, 0) != INGOT_OK);
}

static void check_long_loop(void) {
  assert(run(2, 9, 8, 0) == INGOT_OK);
  long most_held = counter.most_held;
  assert(run(300, 9, 8, 0) == INGOT_OK && counter.most_held == most_held);
}

static void check_interface(void) {
  assert(GROW_NEEDS_ALLOCATOR && GROW_OUTPUT_OUTPUT0_ALLOCATED);
  const struct ingot_descriptor *model = grow_descriptor();
  assert(model->run_ex == grow_run_ex);
  assert(model->outputs[0]->allocated && !model->outputs[1]->allocated);
  assert(grow_output_shapes(NULL, sizes) == INGOT_OK);
  assert(sizes[0] == INGOT_DYNAMIC && sizes[1] == 1);

  struct ingot_call call = prepare();
  assert(grow_run(call.arena, call.arena_bytes, NULL, inputs, outputs, NULL) ==
         INGOT_ERROR_NEEDS_ALLOCATOR);
  assert(grow_run_ex(NULL) == INGOT_ERROR_NULL_ARGUMENT);
  call.size -= 1;
  assert(grow_run_ex(&call) == INGOT_ERROR_STRUCT_SIZE);
  call = prepare();
  call.allocator = NULL;
  assert(grow_run_ex(&call) == INGOT_ERROR_NULL_ARGUMENT);
  call = prepare();
  call.output_sizes = NULL;
  assert(grow_run_ex(&call) == INGOT_ERROR_NULL_ARGUMENT);
}

int main(void) {
  check_failures();
  check_long_loop();
  check_interface();
  puts("no block is lost");
  return 0;
}
