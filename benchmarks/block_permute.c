// The baseline of the `blocks-*` cases: what a tensor library would write by
// hand. Each source block is transposed once, through a list of positions that
// equal shapes share, and the weighted sums then run over contiguous elements.

#include <stdint.h>

struct group {
  int32_t blocks;
  int32_t length;
  int32_t first_position;
};

struct plan {
  int64_t num_groups;
  const struct group *groups;
  const int32_t *positions;
  const int32_t *reads;
  const int32_t *writes;
  const double *weights;
  double *scratch;
};

static void permute(const struct plan *plan, const double *restrict x,
                    double *restrict y, double *restrict moved) {
  const int32_t *reads = plan->reads;
  const int32_t *writes = plan->writes;
  const double *weights = plan->weights;
  for (int64_t g = 0; g < plan->num_groups; ++g) {
    int64_t blocks = plan->groups[g].blocks;
    int64_t length = plan->groups[g].length;
    const int32_t *positions = plan->positions + plan->groups[g].first_position;
    for (int64_t from = 0; from < blocks; ++from, ++reads)
      for (int64_t i = 0; i < length; ++i)
        moved[from * length + i] = x[*reads + positions[i]];
    for (int64_t to = 0; to < blocks; ++to, ++writes, weights += blocks) {
      double *block = y + *writes;
      for (int64_t i = 0; i < length; ++i)
        block[i] = weights[0] * moved[i];
      for (int64_t from = 1; from < blocks; ++from)
        for (int64_t i = 0; i < length; ++i)
          block[i] += weights[from] * moved[from * length + i];
    }
  }
}

void run(const struct plan *plan, const double *x, double *y, int64_t calls) {
  for (int64_t call = 0; call < calls; ++call) {
    permute(plan, x, y, plan->scratch);
    // No call may be merged with the next.
    __asm__ volatile("" ::: "memory");
  }
}
