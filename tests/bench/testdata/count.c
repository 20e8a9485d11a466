// A plugin for qemu-user 7 that counts executed instructions: those of the program itself, and those of its libraries.
#include <stdint.h>
#include <stdio.h>

// Debian has no header for these.
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*translated)(uint64_t, void *));
void qemu_plugin_register_atexit_cb(uint64_t id, void (*exits)(uint64_t, void *), void *data);
void qemu_plugin_register_vcpu_tb_exec_inline(void *block, int operation, void *counter, uint64_t operand);
size_t qemu_plugin_tb_n_insns(void *block);
uint64_t qemu_plugin_tb_vaddr(void *block);

int qemu_plugin_version = 1;
static uint64_t counts[2];

// Tenon's executables lie below 4 GiB, and qemu maps libraries above.
static void translated(uint64_t id, void *block) {
  enum { add };
  qemu_plugin_register_vcpu_tb_exec_inline(block, add, &counts[qemu_plugin_tb_vaddr(block) >> 32 != 0], qemu_plugin_tb_n_insns(block));
}

static void exits(uint64_t id, void *data) { fprintf(stderr, "%lu %lu\n", counts[0], counts[1]); }

int qemu_plugin_install(uint64_t id, void *info, int argc, char **argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
  qemu_plugin_register_atexit_cb(id, exits, NULL);
  return 0;
}
