// Feeds one model's output to another, with one pool. This is C99 and C++.

#define INGOT_WITH_POOL
#include "first.h"
#include "second.h"

#include <stdio.h>

enum { kWorkers = 2 };

static char arena[FIRST_ARENA_BYTES(kWorkers)]
    __attribute__((aligned(INGOT_ARENA_ALIGNMENT)));

static void printPort(const struct ingot_tensor *port) {
  printf("%s: type %d, rank %d, shape %d %d\n", port->name, port->type,
         port->rank, (int)port->shape[0], (int)port->shape[1]);
}

int main(void) {
  float x[2][4] = {{0, 1, 2, 3}, {4, 5, 6, 7}}, y[2][4], z[2][4];
  const void *firstInputs[] = {x}, *secondInputs[] = {y};
  void *firstOutputs[] = {y}, *secondOutputs[] = {z};
  int64_t dims[FIRST_NUM_DIMS];
  dims[FIRST_DIM_BATCH] = 2;

  struct ingot_pool *pool = ingot_pool_create(kWorkers);
  const struct ingot_executor *executor = ingot_pool_executor(pool);
  const struct ingot_descriptor *second = second_descriptor();
  if (first_arena_bytes(dims, kWorkers) != sizeof arena ||
      first_run(arena, sizeof arena, dims, firstInputs, firstOutputs,
                executor) ||
      second->run(arena, sizeof arena, dims, secondInputs, secondOutputs,
                  executor))
    return 1;
  ingot_pool_destroy(pool);

  printf("%g %g\n", z[0][0], z[1][3]);
  printf("%s for %s, version %d\n", second->name, second->target,
         second->version);
  printPort(second->inputs[SECOND_INPUT_X]);
  printPort(second->outputs[SECOND_OUTPUT_Y]);
  printf("%s: %d to %d\n", second->dimensions[0]->name,
         (int)second->dimensions[0]->low, (int)second->dimensions[0]->high);
  printf("%s\n%s\n", first_error_string(INGOT_ERROR_ARENA_TOO_SMALL),
         first_error_string(-1));
  return 0;
}
