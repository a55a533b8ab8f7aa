//===- Pool.h - A thread pool for compiled models ---------------*- C++ -*-===//
//
// This file is C99 and C++ for Linux, and its text is part of every generated
// header.
//
// A dispatch lasts a few microseconds, so its cost is the cache lines that move
// between cores. Each worker has one, its slot: the caller writes a share of
// the range there, and later reads there that the share is done. Worker i
// always gets the i-th share, which keeps its data in its cache. But any thread
// may claim any share's items, so the caller never waits for a worker that is
// asleep or has no core: it does that share itself.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_RUNTIME_POOL_H
#define INGOT_RUNTIME_POOL_H

#include "ingot/Runtime/Abi.h"

// NOLINTBEGIN

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#else
// <unistd.h> hides this from strict C99.
extern long syscall(long number, ...);
#endif

enum {
  // Processors fetch cache lines in aligned pairs.
  INGOT_POOL_LINE = 128,
  // A spin takes about 20 ns. A worker that has finished waits before it looks
  // at other slots, because most dispatches end first and a look costs their
  // owners a cache miss.
  INGOT_POOL_SPINS_TO_STEAL = 64,
  INGOT_POOL_SPINS_TO_YIELD = 1024,
  INGOT_POOL_SPINS_TO_SLEEP = 32768,
  // A caller that has waited this long for a worker sleeps: the worker may have
  // lost its core, and the system moves it at once only to one that is idle.
  INGOT_POOL_SPINS_TO_BLOCK = 4096,
  // A share goes in halves, down to this fraction of it. A halving costs one
  // atomic operation, and halves how long the last piece keeps others waiting.
  INGOT_POOL_FINEST_CUT = 128,
  INGOT_POOL_PATH = 1024,
  INGOT_POOL_FUTEX_WAIT = 128,
  INGOT_POOL_FUTEX_WAKE = 129
};

enum { INGOT_POOL_AWAKE, INGOT_POOL_ASLEEP, INGOT_POOL_STOPPED };
enum { INGOT_POOL_IDLE, INGOT_POOL_BUSY, INGOT_POOL_AWAITED };

struct ingot_pool_slot {
  /// The units that nobody has claimed: the first in the low half, the end in
  /// the high half. The members up to `count` hold still while there are any.
  uint64_t unclaimed;
  ingot_task task;
  const void *args;
  /// Items in a unit: 1, unless `count` needs over 31 bits.
  int64_t unit;
  int64_t count;
  /// The fewest units worth claiming.
  uint32_t least;
  /// Not idle from before this slot's worker claims anything until it has done
  /// it. The futex that the caller sleeps on.
  uint32_t busy;
  int32_t index;
  struct ingot_pool *pool;
  pthread_t thread;
} __attribute__((aligned(INGOT_POOL_LINE)));

struct ingot_pool {
  struct ingot_executor executor;
  struct ingot_pool_slot *slots;
  void *allocation;
  /// The futex that workers sleep on.
  uint32_t state;
  /// Set during a dispatch. Workers never read its cache line.
  uint32_t taken __attribute__((aligned(INGOT_POOL_LINE)));
};

static inline void ingot_pool_pause(void) {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

/// Returns how many of `left` units to claim at once.
static inline uint32_t ingot_pool_cut(uint32_t left, uint32_t least) {
  return left < 2 * least ? left : left - left / 2;
}

static inline void ingot_pool_run(const struct ingot_pool_slot *slot,
                                  uint32_t first, uint32_t end,
                                  int32_t worker) {
  uint64_t last = end * (uint64_t)slot->unit;
  slot->task(slot->args, first * slot->unit,
             last < (uint64_t)slot->count ? (int64_t)last : slot->count,
             worker);
}

/// Claims and runs what is left in `slot`: from the front if it is `self`, and
/// else from the back. Returns whether there was anything.
static inline int ingot_pool_drain(struct ingot_pool_slot *slot,
                                   struct ingot_pool_slot *self) {
  int found = 0;
  for (;;) {
    uint64_t seen = __atomic_load_n(&slot->unclaimed, __ATOMIC_ACQUIRE);
    uint32_t first = (uint32_t)seen, end = (uint32_t)(seen >> 32);
    if (first == end)
      break;
    uint64_t size = ingot_pool_cut(
        end - first, __atomic_load_n(&slot->least, __ATOMIC_RELAXED));
    uint64_t rest = slot == self ? seen + size : seen - (size << 32);
    if (!found)
      __atomic_store_n(&self->busy, INGOT_POOL_BUSY, __ATOMIC_RELAXED);
    found = 1;
    if (!__atomic_compare_exchange_n(&slot->unclaimed, &seen, rest, 0,
                                     __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
      continue;
    if (slot == self)
      ingot_pool_run(slot, first, (uint32_t)rest, self->index);
    else
      ingot_pool_run(slot, (uint32_t)(rest >> 32), end, self->index);
  }
  if (found && __atomic_exchange_n(&self->busy, INGOT_POOL_IDLE,
                                   __ATOMIC_RELEASE) == INGOT_POOL_AWAITED)
    syscall(SYS_futex, &self->busy, INGOT_POOL_FUTEX_WAKE, 1);
  return found;
}

static inline void *ingot_pool_work(void *argument) {
  struct ingot_pool_slot *self = (struct ingot_pool_slot *)argument;
  struct ingot_pool *pool = self->pool;
  uint32_t spins = 0;
  while (__atomic_load_n(&pool->state, __ATOMIC_RELAXED) !=
         INGOT_POOL_STOPPED) {
#ifdef __x86_64__
    // Otherwise the slot would come once to be read, and again to be claimed.
    __asm__ volatile("prefetchw %0" : : "m"(self->unclaimed));
#endif
    if (ingot_pool_drain(self, self)) {
      spins = 0;
    } else if (++spins == INGOT_POOL_SPINS_TO_STEAL) {
      int32_t workers =
          __atomic_load_n(&pool->executor.workers, __ATOMIC_ACQUIRE);
      for (int32_t i = 1; i < workers; ++i)
        ingot_pool_drain(&pool->slots[(self->index + i) % workers], self);
    } else if (spins < INGOT_POOL_SPINS_TO_SLEEP) {
      if (spins % INGOT_POOL_SPINS_TO_YIELD == 0)
        sched_yield();
      ingot_pool_pause();
    } else {
      // To miss a dispatch here is harmless, and the next one wakes us.
      uint32_t awake = INGOT_POOL_AWAKE;
      __atomic_compare_exchange_n(&pool->state, &awake, INGOT_POOL_ASLEEP, 0,
                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED);
      syscall(SYS_futex, &pool->state, INGOT_POOL_FUTEX_WAIT, INGOT_POOL_ASLEEP,
              NULL);
      spins = 0;
    }
  }
  return NULL;
}

static inline void ingot_pool_wake(struct ingot_pool *pool, uint32_t state) {
  __atomic_store_n(&pool->state, state, __ATOMIC_SEQ_CST);
  syscall(SYS_futex, &pool->state, INGOT_POOL_FUTEX_WAKE, INT32_MAX);
}

static inline void ingot_pool_await(uint32_t *busy) {
  for (uint32_t spins = 1; __atomic_load_n(busy, __ATOMIC_ACQUIRE); ++spins) {
    if (spins < INGOT_POOL_SPINS_TO_BLOCK) {
      ingot_pool_pause();
      continue;
    }
    uint32_t seen = INGOT_POOL_BUSY;
    __atomic_compare_exchange_n(busy, &seen, INGOT_POOL_AWAITED, 0,
                                __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    syscall(SYS_futex, busy, INGOT_POOL_FUTEX_WAIT, INGOT_POOL_AWAITED, NULL);
  }
}

static inline void ingot_pool_parallel_for(void *self, ingot_task task,
                                           const void *args, int64_t count) {
  struct ingot_pool *pool = (struct ingot_pool *)self;
  struct ingot_pool_slot *slots = pool->slots;
  int32_t workers = pool->executor.workers;
  if (count <= 0)
    return;
  if (count == 1 || workers == 1 ||
      __atomic_exchange_n(&pool->taken, 1, __ATOMIC_ACQUIRE)) {
    task(args, 0, count, 0);
    return;
  }

  int64_t unit = (count >> 31) + 1;
  uint32_t units = (uint32_t)(unit == 1 ? count : (count - 1) / unit + 1);
  uint32_t shares = units < (uint32_t)workers ? units : (uint32_t)workers;
  uint32_t share = units / shares, longer = units % shares;
  uint32_t least = share / INGOT_POOL_FINEST_CUT + 1;
  // The caller keeps its first cut back, so that it can start without an atomic
  // operation, which would wait for these stores to reach the other cores.
  uint32_t kept = ingot_pool_cut(share + (longer > 0), least);
  for (uint32_t i = 0, first = kept, end = 0; i < shares; ++i, first = end) {
    end += share + (i < longer);
    slots[i].task = task;
    slots[i].args = args;
    slots[i].unit = unit;
    slots[i].count = count;
    __atomic_store_n(&slots[i].least, least, __ATOMIC_RELAXED);
    __atomic_store_n(&slots[i].unclaimed, (uint64_t)end << 32 | first,
                     __ATOMIC_RELEASE);
  }
  if (__atomic_load_n(&pool->state, __ATOMIC_RELAXED) == INGOT_POOL_ASLEEP)
    ingot_pool_wake(pool, INGOT_POOL_AWAKE);

  ingot_pool_run(slots, 0, kept, 0);
  for (uint32_t i = 0; i < shares; ++i)
    ingot_pool_drain(&slots[i], slots);
  for (int32_t i = 1; i < workers; ++i)
    ingot_pool_await(&slots[i].busy);
  __atomic_store_n(&pool->taken, 0, __ATOMIC_RELEASE);
}

/// Reads up to two numbers from the start of a file, and returns how many.
static inline int ingot_pool_read(const char *folder, const char *name,
                                  long *numbers) {
  char path[INGOT_POOL_PATH + 32];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "r");
  if (!file)
    return 0;
  int count = fscanf(file, "%ld %ld", &numbers[0], &numbers[1]);
  fclose(file);
  return count;
}

/// Returns how many of `cores` the quotas allow, from the cgroup in `folder` up
/// to the one in its first `top` characters. In a container, the lower folders
/// may not exist.
static inline long ingot_pool_apply_quotas(long cores, char *folder,
                                           size_t top) {
  for (char *end = folder + strlen(folder); end;
       end = strrchr(folder + top, '/')) {
    *end = 0;
    long limit[3] = {0, 0, 0};
    if (ingot_pool_read(folder, "cpu.max", limit) != 2) {
      ingot_pool_read(folder, "cpu.cfs_quota_us", limit);
      ingot_pool_read(folder, "cpu.cfs_period_us", limit + 1);
    }
    if (limit[0] > 0 && limit[1] > 0 && (limit[0] - 1) / limit[1] < cores)
      cores = (limit[0] - 1) / limit[1] + 1;
  }
  return cores;
}

/// Returns how many of `cores` are left by the cgroups that the file `groups`
/// lists, which are under `mount`.
static inline long ingot_pool_apply_cgroups(long cores, const char *groups,
                                            const char *mount) {
  FILE *file = fopen(groups, "r");
  if (!file)
    return cores;
  char line[INGOT_POOL_PATH / 2], folder[INGOT_POOL_PATH];
  while (fgets(line, sizeof line, file)) {
    // A line is ID:CONTROLLERS:GROUP, with no controllers in version 2.
    char *controllers = strchr(line, ':');
    char *group = controllers ? strchr(controllers + 1, ':') : NULL;
    if (!group)
      continue;
    group[strcspn(group, "\n")] = 0;
    *controllers = *group = ',';
    const char *cpu = strstr(controllers, ",cpu,");
    int is_first_version = cpu && cpu < group;
    if (!is_first_version && group != controllers + 1)
      continue;
    int length = snprintf(folder, sizeof folder, "%s%s%s", mount,
                          is_first_version ? "/cpu" : "", group + 1);
    if (length < INGOT_POOL_PATH)
      cores =
          ingot_pool_apply_quotas(cores, folder, length - strlen(group + 1));
  }
  fclose(file);
  return cores;
}

/// Returns how many cores the affinity and the cgroups of this process allow.
static inline int32_t ingot_available_cores(void) {
  uint64_t mask[128] = {0};
  long cores = 0;
  syscall(SYS_sched_getaffinity, 0, sizeof mask, mask);
  for (size_t i = 0; i < sizeof mask / sizeof *mask; ++i)
    cores += __builtin_popcountll(mask[i]);
  cores =
      ingot_pool_apply_cgroups(cores, "/proc/self/cgroup", "/sys/fs/cgroup");
  return cores > 0 ? (int32_t)cores : 1;
}

/// Returns a pool of `threads` workers, of which the caller is one, or null if
/// memory ran out. 0 means one for each available core. If the system refuses a
/// thread, the pool has fewer.
static inline struct ingot_pool *ingot_pool_create(int32_t threads) {
  if (threads <= 0)
    threads = ingot_available_cores();
  char *allocation =
      (char *)calloc(1, INGOT_POOL_LINE + sizeof(struct ingot_pool) +
                            (size_t)threads * sizeof(struct ingot_pool_slot));
  if (!allocation)
    return NULL;
  void *aligned = allocation + -(uintptr_t)allocation % INGOT_POOL_LINE;
  struct ingot_pool *pool = (struct ingot_pool *)aligned;
  pool->allocation = allocation;
  pool->slots = (struct ingot_pool_slot *)(pool + 1);
  pool->executor.self = pool;
  pool->executor.workers = 1;
  pool->executor.parallel_for = ingot_pool_parallel_for;
  for (int32_t i = 1; i < threads; ++i) {
    struct ingot_pool_slot *slot = &pool->slots[i];
    slot->index = i;
    slot->pool = pool;
    if (pthread_create(&slot->thread, NULL, ingot_pool_work, slot))
      break;
    __atomic_store_n(&pool->executor.workers, i + 1, __ATOMIC_RELEASE);
  }
  return pool;
}

/// Returns the executor to give to models. Any number of models and callers may
/// share it: one that finds it in use does that dispatch on its own thread.
static inline const struct ingot_executor *
ingot_pool_executor(const struct ingot_pool *pool) {
  return &pool->executor;
}

/// Ends the workers and frees the pool, which must be idle. Accepts null.
static inline void ingot_pool_destroy(struct ingot_pool *pool) {
  if (!pool)
    return;
  ingot_pool_wake(pool, INGOT_POOL_STOPPED);
  for (int32_t i = 1; i < pool->executor.workers; ++i)
    pthread_join(pool->slots[i].thread, NULL);
  free(pool->allocation);
}

#ifdef __cplusplus
}
#endif

// NOLINTEND

#endif // INGOT_RUNTIME_POOL_H
