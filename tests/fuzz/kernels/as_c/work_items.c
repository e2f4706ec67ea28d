// work_items LIBRARY: runs a kernel that was compiled as C, with a coroutine for each work-item of a group.
// Reads the arguments' bytes from standard input, and writes them out again afterwards.
#include "work_items.h"

#include <dlfcn.h>
#include <stdbool.h>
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
  bool waits;
  enum Participants participants;
  unsigned value;
  unsigned long present;
};

struct Launch launch;
struct Position position;

static const struct Program* program;
static void** blocks;
static ucontext_t scheduler;
static struct WorkItem* running;
static size_t group_size;
// Each work-item's value in the work-group's latest collective call, and then the same for the sub-groups'.
static unsigned* values;

static void wait_for(int line, enum Participants participants, int fences) {
  running->line = line;
  running->participants = participants;
  running->fences = fences;
  swapcontext(&running->context, &scheduler);
}

void wait_at_barrier(int line, int fences) {
  wait_for(line, kWorkGroup, fences);
}

struct Collective join_collective(int line, enum Participants participants, unsigned value) {
  running->value = value;
  wait_for(line, participants, 0);
  if (participants == kWorkGroup) return (struct Collective){values, group_size, position.linear_id, 0};
  const size_t own = position.linear_id % launch.sub_group_size;
  return (struct Collective){values + group_size + position.linear_id - own, position.sub_group_size, own,
                             running->present};
}

void leave_group(void) {
  wait_at_barrier(kLeft, 0);
}

static void run_work_item(void) {
  program->run_work_item(blocks);
  running->line = kReturned;
  running->participants = kWorkGroup;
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
  item->waits = false;
  makecontext(&item->context, run_work_item, 0);
}

static size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

// Among work-items that wait for only a part of the sub-group, those at the earliest line are released first.
static bool release_sub_group(struct WorkItem* items, unsigned* given, size_t count) {
  const struct WorkItem* first = NULL;
  for (const struct WorkItem* item = items; item < items + count; ++item)
    if (item->participants != kWorkGroup &&
        (first == NULL || item->participants > first->participants ||
         (item->participants == first->participants && item->line < first->line)))
      first = item;
  if (first == NULL) return false;
  unsigned long present = 0;
  for (size_t i = 0; i < count; ++i) {
    if (items[i].line != first->line && first->participants == kWholeSubGroup)
      reject("a sub-group's function that only some of its work-items reach");
    items[i].waits = items[i].line != first->line;
    present |= (unsigned long)!items[i].waits << i;
  }
  for (size_t i = 0; i < count; ++i) {
    items[i].present = present;
    given[i] = items[i].value;
  }
  return true;
}

static void run_sub_group(struct WorkItem* items, size_t first) {
  const size_t count = position.sub_group_size = least(launch.sub_group_size, group_size - first);
  do {
    for (size_t i = first; i < first + count; ++i) {
      running = &items[i];
      if (running->waits) continue;
      split(i, position.local_size, position.local_id);
      position.linear_id = i;
      enter_work_item((int)i);
      swapcontext(&scheduler, &running->context);
      running->waits = true;
    }
  } while (release_sub_group(items + first, values + group_size + first, count));
}

static void run_group(struct WorkItem* items) {
  for (int axis = 0; axis < 3; ++axis) {
    const size_t size = launch.local_size[axis];
    position.local_size[axis] = least(size, launch.global_size[axis] - position.group_id[axis] * size);
  }
  group_size = volume(position.local_size);
  enter_group();
  for (size_t i = 0; i < group_size; ++i) start(&items[i]);
  for (;;) {
    for (size_t first = 0; first < group_size; first += launch.sub_group_size) run_sub_group(items, first);
    const struct WorkItem* first = NULL;
    for (size_t i = 0; i < group_size; ++i) {
      if (items[i].line == kLeft) continue;
      if (first == NULL) first = &items[i];
      if (items[i].line != first->line) reject("a barrier that only some work-items reach");
      items[i].waits = false;
      values[i] = items[i].value;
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
    if (size == 0) reject("the local size is 0");
    groups[axis] = (launch.global_size[axis] + size - 1) / size;
  }
  struct WorkItem* items = calloc(volume(launch.local_size), sizeof *items);
  values = calloc(2 * volume(launch.local_size), sizeof *values);
  for (size_t group = 0; group < volume(groups); ++group) {
    split(group, groups, position.group_id);
    run_group(items);
  }
  for (int i = 0; i < program->block_count; ++i) fwrite(blocks[i], 1, program->blocks[i].size, stdout);
  return 0;
}
