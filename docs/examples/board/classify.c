// Reads one image's raw pixels, from 0 to 255, and prints its class and score.

#include "net.h"
#include <stdio.h>

// Nothing is allocated: the header has the size of every buffer.
static _Alignas(INGOT_ARENA_ALIGNMENT) char arena[NET_ARENA_BYTES(1)];
static int8_t image[NET_INPUT_INPUT_1_INT8_ELEMENTS];
static int8_t scores[NET_OUTPUT_IDENTITY_INT8_ELEMENTS];

int main(void) {
  for (size_t i = 0; i < sizeof image; ++i) {
    int pixel = getchar();
    if (pixel == EOF) {
      fprintf(stderr, "expected %zu bytes, but found %zu\n", sizeof image, i);
      return 1;
    }
    // This model's input has a scale of 1.
    image[i] = pixel + NET_INPUT_INPUT_1_INT8_ZERO_POINT;
  }

  const void *inputs[NET_NUM_INPUTS] = {image};
  void *outputs[NET_NUM_OUTPUTS] = {scores};
  int status = net_run(arena, sizeof arena, NULL, inputs, outputs, NULL);
  if (status != INGOT_OK) {
    fprintf(stderr, "%s\n", net_error_string(status));
    return 1;
  }

  size_t best = 0;
  for (size_t i = 1; i < sizeof scores; ++i)
    if (scores[i] > scores[best])
      best = i;
  int steps = scores[best] - NET_OUTPUT_IDENTITY_INT8_ZERO_POINT;
  printf("%zu %.4f\n", best, steps * NET_OUTPUT_IDENTITY_INT8_SCALE);
  return 0;
}
