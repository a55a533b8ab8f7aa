//===- Counter.c - A qemu plugin that counts instructions -----------------===//
//
// Its one argument is `counter=FD`, a file in whose first 64 bits it leaves the
// count each time the guest writes. The count is exact while one thread runs.
//
//===----------------------------------------------------------------------===//

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// Distributions ship no header for these. They are the same in every version of
// qemu's interface.
// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage)
struct qemu_plugin_tb;
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *block);
void qemu_plugin_register_vcpu_tb_trans_cb(
    uint64_t plugin, void (*callback)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *block,
                                          void (*callback)(unsigned, void *),
                                          int flags, void *data);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t plugin,
                                          void (*callback)(uint64_t, unsigned,
                                                           int64_t));

/// This came with version 2, which is when qemu began to refuse version 1.
__attribute__((weak)) void *qemu_plugin_scoreboard_new(size_t bytes);

int qemu_plugin_version;

__attribute__((constructor)) static void chooseVersion(void) {
  qemu_plugin_version = qemu_plugin_scoreboard_new ? 2 : 1;
}

static uint64_t count;
static uint64_t *counter;

static void countBlock(unsigned core, void *instructions) {
  count += (uintptr_t)instructions;
}

/// The guest runs on while the host reads its reply, so a count that was always
/// up to date would depend on which of them is faster.
static void publishCount(uint64_t plugin, unsigned core, int64_t systemCall) {
  const int64_t write = 64;
  if (systemCall == write)
    *counter = count;
}

static void watchBlock(uint64_t plugin, struct qemu_plugin_tb *block) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  void *instructions = (void *)qemu_plugin_tb_n_insns(block);
  qemu_plugin_register_vcpu_tb_exec_cb(block, countBlock, 0, instructions);
}

int qemu_plugin_install(uint64_t plugin, const void *info, int argc,
                        char **argv) {
  const char *equals = argc == 1 ? strchr(argv[0], '=') : NULL;
  if (!equals)
    return -1;
  int file = (int)strtol(equals + 1, NULL, 10);
  counter =
      mmap(NULL, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (counter == MAP_FAILED)
    return -1;
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, watchBlock);
  qemu_plugin_register_vcpu_syscall_cb(plugin, publishCount);
  return 0;
}
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)
