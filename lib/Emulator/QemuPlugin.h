//===- QemuPlugin.h - What qemu offers a plugin -------------------*- C -*-===//
//
// Distributions ship no header for this. A plugin includes it once, and so
// tells qemu that it is for the version that loads it.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_EMULATOR_QEMUPLUGIN_H
#define INGOT_LIB_EMULATOR_QEMUPLUGIN_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage,misc-definitions-in-headers)
// These are the same in every version of the interface.
struct qemu_plugin_tb;
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *block);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_plugin_tb *block);
void qemu_plugin_register_vcpu_tb_trans_cb(
    uint64_t plugin, void (*callback)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *block,
                                          void (*callback)(unsigned, void *),
                                          int flags, void *data);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t plugin,
                                          void (*callback)(uint64_t, unsigned,
                                                           int64_t));

/// The plugin defines this.
int qemu_plugin_install(uint64_t plugin, const void *info, int argc,
                        char **argv);

/// Only version 1 has this, which is faster than a call.
__attribute__((weak)) void
qemu_plugin_register_vcpu_tb_exec_inline(struct qemu_plugin_tb *block, int add,
                                         void *counter, uint64_t amount);

/// This came with version 2, which is when qemu began to refuse version 1.
__attribute__((weak)) void *qemu_plugin_scoreboard_new(size_t bytes);

int qemu_plugin_version;
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage,misc-definitions-in-headers)

__attribute__((constructor)) static void chooseVersion(void) {
  qemu_plugin_version = qemu_plugin_scoreboard_new ? 2 : 1;
}

/// Returns the file descriptor of a plugin's one argument, `NAME=FD`, or -1.
static inline int parseFileArgument(int argc, char **argv) {
  const char *equals = argc == 1 ? strchr(argv[0], '=') : NULL;
  return equals ? (int)strtol(equals + 1, NULL, 10) : -1;
}

#endif // INGOT_LIB_EMULATOR_QEMUPLUGIN_H
