//===- peak.c - One core's peak of f32 fused multiply-adds ----------------===//
//
// Prints GFLOP/s. Build with -O2 -march=native -ffp-contract=fast.
//
//===----------------------------------------------------------------------===//

#include <stdio.h>
#include <time.h>

#ifdef __AVX512F__
enum { kLanes = 16 };
#else
enum { kLanes = 8 };
#endif

// Two FMA units with a latency of up to five cycles need ten independent
// chains, and twelve still fit AVX2's sixteen registers.
enum { kChains = 12, kSteps = 2000000, kTrials = 50 };

typedef float Vector __attribute__((vector_size(kLanes * sizeof(float))));

static volatile Vector opaque;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double measureGigaflops(void) {
  Vector factor = opaque + 0.5f, term = opaque + 1, sums[kChains];
  for (int chain = 0; chain < kChains; ++chain)
    sums[chain] = opaque;
  double start = now();
  for (int step = 0; step < kSteps; ++step)
#pragma GCC unroll 12
    for (int chain = 0; chain < kChains; ++chain)
      sums[chain] = sums[chain] * factor + term;
  for (int chain = 0; chain < kChains; ++chain)
    opaque = sums[chain] - sums[0];
  return 2e-9 * kLanes * kChains * kSteps / (now() - start);
}

int main(void) {
  double best = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    double gigaflops = measureGigaflops();
    best = gigaflops > best ? gigaflops : best;
  }
  printf("%.1f\n", best);
  return 0;
}
