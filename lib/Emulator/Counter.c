//===- Counter.c - A qemu plugin that counts instructions -----------------===//
//
// Its one argument is `counter=FD`, a file in whose first 64 bits it leaves the
// count each time the guest writes. The count is exact while one thread runs.
//
//===----------------------------------------------------------------------===//

#include "QemuPlugin.h"

#include <sys/mman.h>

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
  int file = parseFileArgument(argc, argv);
  if (file < 0)
    return -1;
  counter =
      mmap(NULL, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (counter == MAP_FAILED)
    return -1;
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, watchBlock);
  qemu_plugin_register_vcpu_syscall_cb(plugin, publishCount);
  return 0;
}
