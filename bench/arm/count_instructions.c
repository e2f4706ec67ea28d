// A plugin for qemu's user mode that counts the instructions executed in kernels, and prints the count at
// exit. Code is a kernel's if it lies in anonymous memory, as ours does, or in a file under POCL_CACHE_DIR,
// as upstream's does. So neither the runtime's compiler nor its waiting threads count.
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The part of qemu's plugin interface that is used here. Debian does not package its header.
struct qemu_plugin_tb;
struct qemu_plugin_insn;
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb* block);
struct qemu_plugin_insn* qemu_plugin_tb_get_insn(const struct qemu_plugin_tb* block, size_t index);
void* qemu_plugin_insn_haddr(const struct qemu_plugin_insn* instruction);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*callback)(uint64_t, struct qemu_plugin_tb*));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb* block, void (*callback)(unsigned, void*),
                                          int flags, void* data);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*callback)(uint64_t, void*), void* data);
int qemu_plugin_version = 1;

enum { kMostThreads = 256 };
// A cache line for each thread.
static struct { _Alignas(64) uint64_t instructions; } counts[kMostThreads];

// qemu translates under a lock, so one thread at a time is here. The last mapping is kept only if it is a
// file's.
static bool is_in_a_kernel(uintptr_t address) {
  static uintptr_t library_start, library_end;
  if (address >= library_start && address < library_end) return false;
  FILE* maps = fopen("/proc/self/maps", "re");
  const char* cache = getenv("POCL_CACHE_DIR");
  if (maps == NULL || cache == NULL) abort();
  bool found = false;
  for (char line[4400]; fgets(line, sizeof line, maps) != NULL;) {
    char* rest = NULL;
    const uintptr_t start = strtoull(line, &rest, 16);
    const uintptr_t end = strtoull(rest + 1, NULL, 16);
    if (address < start || address >= end) continue;
    const char* file = strchr(line, '/');
    found = file == NULL || strncmp(file, cache, strlen(cache)) == 0;
    if (!found) {
      library_start = start;
      library_end = end;
    }
    break;
  }
  fclose(maps);
  return found;
}

static void count_block(unsigned thread, void* size) {
  if (thread >= kMostThreads) abort();
  counts[thread].instructions += (uintptr_t)size;
}

static void watch_block(uint64_t id, struct qemu_plugin_tb* block) {
  if (!is_in_a_kernel((uintptr_t)qemu_plugin_insn_haddr(qemu_plugin_tb_get_insn(block, 0)))) return;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): qemu passes only a pointer on.
  qemu_plugin_register_vcpu_tb_exec_cb(block, count_block, 0, (void*)qemu_plugin_tb_n_insns(block));
}

static void print_count(uint64_t id, void* data) {
  uint64_t sum = 0;
  for (int thread = 0; thread < kMostThreads; ++thread) sum += counts[thread].instructions;
  fprintf(stderr, "instructions in kernels: %" PRIu64 "\n", sum);
}

int qemu_plugin_install(uint64_t id, const void* info, int count, char** arguments) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, watch_block);
  qemu_plugin_register_atexit_cb(id, print_count, NULL);
  return 0;
}
