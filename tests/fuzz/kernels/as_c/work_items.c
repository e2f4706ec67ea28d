// work_items LIBRARY: runs a kernel that was compiled as C, with a coroutine for each work-item of a group.
// Reads the arguments' bytes from standard input, and writes them out again afterwards.
#include "work_items.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <ucontext.h>

#include "races.h"

enum { kStackSize = 1 << 18, kReturned = -1, kLeft = -2, kMostSeconds = 10 };

struct WorkItem {
  ucontext_t context;
  char* stack;
  int line, fences;
};

struct Launch launch;
struct Position position;

static const struct Program* program;
static void** blocks;
static ucontext_t scheduler;
static struct WorkItem* running;

void wait_at_barrier(int line, int fences) {
  running->line = line;
  running->fences = fences;
  swapcontext(&running->context, &scheduler);
}

void leave_group(void) {
  wait_at_barrier(kLeft, 0);
}

static void run_work_item(void) {
  program->run_work_item(blocks);
  running->line = kReturned;
}

static size_t volume(const size_t* sizes) {
  return sizes[0] * sizes[1] * sizes[2];
}

static void split(size_t index, const size_t* sizes, size_t* ids) {
  for (int axis = 0; axis < 3; index /= sizes[axis++]) ids[axis] = index % sizes[axis];
}

static void start(struct WorkItem* item) {
  if (item->stack == NULL) item->stack = malloc(kStackSize);
  getcontext(&item->context);
  item->context.uc_stack = (stack_t){.ss_sp = item->stack, .ss_size = kStackSize};
  item->context.uc_link = &scheduler;
  item->line = 0;
  makecontext(&item->context, run_work_item, 0);
}

static void run_group(struct WorkItem* items, size_t count) {
  enter_group();
  for (size_t i = 0; i < count; ++i) start(&items[i]);
  for (;;) {
    const struct WorkItem* first = NULL;
    for (size_t i = 0; i < count; ++i) {
      running = &items[i];
      if (running->line == kLeft) continue;
      split(i, launch.local_size, position.local_id);
      enter_work_item((int)i);
      swapcontext(&scheduler, &running->context);
      if (running->line == kLeft) continue;
      if (first == NULL) first = running;
      if (running->line != first->line) reject("a barrier that only some work-items reach");
    }
    if (first == NULL || first->line == kReturned) return;
    pass_barrier(first->fences);
  }
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  setrlimit(RLIMIT_CPU, &(struct rlimit){kMostSeconds, kMostSeconds});
  void* library = dlopen(argv[1], RTLD_NOW);
  if (library == NULL || (program = dlsym(library, "program")) == NULL) reject(dlerror());
  launch = program->launch;

  watch_local_variables(program->local_variables, program->local_variables_end - program->local_variables);
  blocks = calloc(program->block_count, sizeof *blocks);
  for (int i = 0; i < program->block_count; ++i) {
    const struct Block block = program->blocks[i];
    blocks[i] = allocate_watched(block.size, block.is_local);
    if (fread(blocks[i], 1, block.size, stdin) != block.size) reject("the arguments are cut short");
  }

  size_t groups[3];
  for (int axis = 0; axis < 3; ++axis) {
    const size_t size = launch.local_size[axis];
    if (size == 0 || launch.global_size[axis] % size != 0)
      reject("the local size does not divide the global size");
    groups[axis] = launch.global_size[axis] / size;
  }
  struct WorkItem* items = calloc(volume(launch.local_size), sizeof *items);
  for (size_t group = 0; group < volume(groups); ++group) {
    split(group, groups, position.group_id);
    run_group(items, volume(launch.local_size));
  }
  for (int i = 0; i < program->block_count; ++i) fwrite(blocks[i], 1, program->blocks[i].size, stdout);
  return 0;
}
