// Calls the entry points of call-from-c.mlir, rightly and wrongly.

#include "ingot/Runtime/Abi.h"

#undef NDEBUG
#include <assert.h>
#include <string.h>

size_t ingot_arena_bytes(const int64_t *dims, int32_t workers);
int ingot_output_shapes(const int64_t *dims, int64_t *sizes);
int ingot_run(void *arena, size_t arena_bytes, const int64_t *dims,
              const void *const *inputs, void *const *outputs,
              const struct ingot_executor *executor);

_Alignas(64) const float ingot_weights[] = {-1, -2, -3};

enum { WORKERS = 3, UNTOUCHED = 0xA5 };
static _Alignas(64) unsigned char arena[1 << 14];
static const float table[] = {1, 2, 3, 4, 5, 6};
static int32_t ids[] = {1, 0, 1};
static const int32_t steps = 2;
static float sums[9];
static const void *const inputs[] = {table, ids, &steps};
static void *const outputs[] = {sums};

/// Runs the tasks singly and backwards, on each worker in turn.
static void backwards(void *calls, ingot_task task, const void *args,
                      int64_t count) {
  ++*(int *)calls;
  while (count-- > 0)
    task(args, count, count + 1, (int32_t)(count % WORKERS));
}

/// Runs with exactly the arena that the model asks for.
static int run(int64_t m, int64_t n, const struct ingot_executor *executor) {
  const int64_t dims[] = {m, n};
  size_t bytes = ingot_arena_bytes(dims, executor ? executor->workers : 1);
  assert(bytes < sizeof arena);
  memset(arena, UNTOUCHED, sizeof arena);
  memset(sums, 0, sizeof sums);
  int status = ingot_run(arena, bytes, dims, inputs, outputs, executor);
  for (size_t i = bytes; i < sizeof arena; ++i)
    assert(arena[i] == UNTOUCHED);
  return status;
}

static void check_results(void) {
  const float expected[] = {24, 45, 66, 21, 42, 63, 24, 45, 66};
  assert(run(2, 3, NULL) == INGOT_OK);
  assert(memcmp(sums, expected, sizeof sums) == 0);

  // Only the gather is worth sharing, and only between several workers.
  int calls = 0;
  struct ingot_executor executor = {&calls, WORKERS, backwards};
  assert(run(2, 3, &executor) == INGOT_OK && calls == 1);
  assert(memcmp(sums, expected, sizeof sums) == 0);
  assert(run(2, 0, &executor) == INGOT_OK && calls == 1);
  executor.workers = 1;
  assert(run(2, 3, &executor) == INGOT_OK && calls == 1);

  ids[0] = 2;
  ids[1] = -1;
  assert(run(2, 3, NULL) == INGOT_ERROR_INDEX_RANGE);
  assert(memcmp(sums, expected, sizeof sums) == 0);
}

static void check_sizes(void) {
  const int64_t dims[] = {2, 3};
  int64_t sizes[2];
  assert(ingot_output_shapes(dims, sizes) == INGOT_OK);
  assert(sizes[0] == 3 && sizes[1] == 3);
  assert(ingot_arena_bytes(dims, 5) == ingot_arena_bytes(dims, 1) + 4 * 64);

  const int64_t refused[][2] = {
      {9, 3}, {-1, 3}, {2, -1}, {2, INT64_MAX}, {2, INT64_MAX / 3 * 2 + 2}};
  for (size_t i = 0; i < sizeof refused / sizeof *refused; ++i) {
    assert(ingot_arena_bytes(refused[i], 1) == 0);
    assert(ingot_output_shapes(refused[i], sizes) ==
           INGOT_ERROR_DIMENSION_RANGE);
    assert(run(refused[i][0], refused[i][1], NULL) ==
           INGOT_ERROR_DIMENSION_RANGE);
  }
  assert(run(7, 3, NULL) == INGOT_ERROR_SHAPE_MISMATCH);
}

static void check_pointers(void) {
  const int64_t dims[] = {2, 3};
  size_t bytes = ingot_arena_bytes(dims, 1);
  assert(ingot_run(arena, bytes - 1, dims, inputs, outputs, NULL) ==
         INGOT_ERROR_ARENA_TOO_SMALL);
  assert(ingot_run(arena + 32, bytes, dims, inputs, outputs, NULL) ==
         INGOT_ERROR_ARENA_MISALIGNED);
  assert(ingot_run(NULL, bytes, dims, inputs, outputs, NULL) ==
         INGOT_ERROR_NULL_ARGUMENT);
  assert(ingot_run(arena, bytes, NULL, inputs, outputs, NULL) ==
         INGOT_ERROR_NULL_ARGUMENT);
  assert(ingot_run(arena, bytes, dims, inputs, NULL, NULL) ==
         INGOT_ERROR_NULL_ARGUMENT);

  // A table may be null if it is empty, and then no index reads from it.
  const void *const no_table[] = {NULL, ids, &steps};
  assert(ingot_run(arena, bytes, dims, no_table, outputs, NULL) ==
         INGOT_ERROR_NULL_ARGUMENT);
  assert(ingot_run(arena, bytes, (int64_t[]){0, 3}, no_table, outputs, NULL) ==
         INGOT_ERROR_INDEX_RANGE);
  assert(ingot_run(arena, bytes, (int64_t[]){0, 0}, no_table, outputs, NULL) ==
         INGOT_OK);
}

int main(void) {
  check_results();
  check_sizes();
  check_pointers();
  return 0;
}
