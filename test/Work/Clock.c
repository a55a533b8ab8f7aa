/*===- Clock.c - A clock that counts instructions, as a qemu plugin -------===*/

#include "Clock.h"

#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

/* Version 1 of the plugin interface, whose header Debian does not ship. */
struct qemu_plugin_tb;
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *);
void qemu_plugin_register_vcpu_tb_exec_inline(struct qemu_plugin_tb *, int op,
                                              void *counter, uint64_t amount);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id,
                                           void (*)(uint64_t,
                                                    struct qemu_plugin_tb *));
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id,
                                          void (*)(uint64_t, unsigned, int64_t,
                                                   uint64_t));
enum { QEMU_PLUGIN_INLINE_ADD_U64 };

int qemu_plugin_version = 1;

static uint64_t instructions;

static void onTranslation(uint64_t id, struct qemu_plugin_tb *block) {
  qemu_plugin_register_vcpu_tb_exec_inline(block, QEMU_PLUGIN_INLINE_ADD_U64,
                                           &instructions,
                                           qemu_plugin_tb_n_insns(block));
}

static void onSystemCall(uint64_t id, unsigned cpu, int64_t number,
                         uint64_t descriptor) {
  if (number == INGOT_READ_CLOCK &&
      write((int)descriptor, &instructions, sizeof instructions) < 0)
    abort();
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, onTranslation);
  qemu_plugin_register_vcpu_syscall_cb(id, onSystemCall);
  return 0;
}
