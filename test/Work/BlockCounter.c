//===- BlockCounter.c - A qemu plugin that counts each basic block --------===//
//
// Its one argument is `table=FD`, a file of zeros that becomes a hash table of
// `struct Row`s, one for each block. The counts are exact while one thread
// runs.
//
//===----------------------------------------------------------------------===//

#include "QemuPlugin.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

struct Row {
  uint64_t address;
  uint64_t instructions;
  uint64_t runs;
};

static struct Row *rows;
static size_t rowCount;

static void countRun(unsigned core, void *runs) { ++*(uint64_t *)runs; }

/// qemu translates a block again once its cache has overflowed.
static struct Row *findRow(uint64_t address) {
  for (size_t probe = 0; probe < rowCount; ++probe) {
    struct Row *row = &rows[(address + probe) % rowCount];
    if (row->address == 0 || row->address == address)
      return row;
  }
  fputs("the table of blocks is full\n", stderr);
  abort();
}

static void watchBlock(uint64_t plugin, struct qemu_plugin_tb *block) {
  struct Row *row = findRow(qemu_plugin_tb_vaddr(block));
  row->address = qemu_plugin_tb_vaddr(block);
  row->instructions = qemu_plugin_tb_n_insns(block);
  if (qemu_plugin_register_vcpu_tb_exec_inline)
    qemu_plugin_register_vcpu_tb_exec_inline(block, 0, &row->runs, 1);
  else
    qemu_plugin_register_vcpu_tb_exec_cb(block, countRun, 0, &row->runs);
}

int qemu_plugin_install(uint64_t plugin, const void *info, int argc,
                        char **argv) {
  int file = parseFileArgument(argc, argv);
  if (file < 0)
    return -1;
  size_t bytes = lseek(file, 0, SEEK_END);
  rows = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (rows == MAP_FAILED)
    return -1;
  rowCount = bytes / sizeof *rows;
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, watchBlock);
  return 0;
}
