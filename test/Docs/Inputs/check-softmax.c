// Compares the model of ../softmax.mlir with a softmax in double precision.

#include "softmax.h"

#include <math.h>
#include <stdio.h>

enum { kRows = 4 * 384, kColumns = 384, kVisible = 300 };

static float scores[kRows][kColumns], mask[kColumns], result[kRows][kColumns];

int main(void) {
  // Scores this large overflow a float's exp unless the maximum comes off.
  for (int i = 0; i < kRows; ++i)
    for (int j = 0; j < kColumns; ++j)
      scores[i][j] = (float)(200 + 4 * sin(i * kColumns + j));
  for (int j = kVisible; j < kColumns; ++j)
    mask[j] = -10000;

  const void *inputs[] = {scores, mask};
  void *outputs[] = {result};
  int status = softmax_run(NULL, 0, NULL, inputs, outputs, NULL);
  if (status != INGOT_OK) {
    fprintf(stderr, "%s\n", softmax_error_string(status));
    return 1;
  }

  for (int i = 0; i < kRows; ++i) {
    double sum = 0;
    for (int j = 0; j < kColumns; ++j)
      sum += exp(scores[i][j] + mask[j]);
    for (int j = 0; j < kColumns; ++j) {
      // The bound is relative, so a masked element must be exactly zero.
      double expected = exp(scores[i][j] + mask[j]) / sum;
      if (!(fabs(result[i][j] - expected) <= 1e-6 * expected)) {
        fprintf(stderr, "[%d, %d] is %.9g, not %.9g\n", i, j, result[i][j],
                expected);
        return 1;
      }
    }
  }
  return 0;
}
