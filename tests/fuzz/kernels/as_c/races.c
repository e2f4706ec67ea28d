// GCC's -fsanitize=thread calls a hook before each access. These hooks stand in for its library, and know
// OpenCL's rule: only a barrier orders two work-items, and nothing orders two work-groups.
#include "races.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "work_items.h"

enum Access { kRead, kWrite, kAtomic, kAccesses };
enum { kSeveral = -1, kMargin = 4096, kMostRegions = 64 };

// Which work-item made one kind of access to one byte. Groups count from 1, so 0 means none.
struct Visit {
  int group, item, interval;
};

struct Region {
  const char* start;
  size_t size, margin;
  int is_local;
  struct Visit (*visits)[kAccesses];
};

static struct Region regions[kMostRegions];
static int region_count, group, item;
// How many barriers have ordered global memory so far, and how many local memory.
static int intervals[2];

void reject(const char* reason) {
  fprintf(stderr, "%s\n", reason);
  exit(1);
}

static void watch(const char* start, size_t size, size_t margin, int is_local) {
  if (region_count == kMostRegions) reject("too many arguments");
  regions[region_count++] =
      (struct Region){start, size, margin, is_local, calloc(size + 1, sizeof *regions->visits)};
}

void* allocate_watched(size_t size, int is_local) {
  char* padded = calloc(kMargin + size + kMargin, 1);
  watch(padded + kMargin, size, kMargin, is_local);
  return padded + kMargin;
}

void watch_local_variables(char* start, size_t size) {
  watch(start, size, 0, 1);
}

void enter_group(void) {
  ++group;
  for (struct Region* region = regions; region < regions + region_count; ++region) {
    if (region->is_local) memset(region->visits, 0, region->size * sizeof *region->visits);
  }
}

void enter_work_item(int entered) {
  item = entered;
}

void pass_barrier(int fences) {
  intervals[0] += (fences & CLK_GLOBAL_MEM_FENCE) != 0;
  intervals[1] += (fences & CLK_LOCAL_MEM_FENCE) != 0;
}

static void visit_byte(struct Visit* visits, enum Access access, int is_local) {
  const int interval = intervals[is_local];
  if (is_local && access != kWrite && visits[kWrite].group == 0)
    reject("local memory is read before it is written");
  for (enum Access other = kRead; other < kAccesses; ++other) {
    const struct Visit* last = &visits[other];
    if (last->group == 0 || (other == access && access != kWrite)) continue;
    if (last->group != group || (last->interval == interval && last->item != item)) reject("a data race");
  }
  struct Visit* own = &visits[access];
  const int has_company = own->group != 0 && own->interval == interval && own->item != item;
  *own = (struct Visit){own->group == 0 || own->group == group ? group : kSeveral,
                        has_company ? kSeveral : item, interval};
}

static void visit(const volatile void* address, size_t size, enum Access access) {
  for (const struct Region* region = regions; region < regions + region_count; ++region) {
    const size_t at = (size_t)address - (size_t)region->start;
    if (at + region->margin >= region->size + 2 * region->margin) continue;
    if (at >= region->size || at + size > region->size) reject("an access outside its buffer");
    for (size_t byte = at; byte < at + size; ++byte)
      visit_byte(region->visits[byte], access, region->is_local);
  }
}

void note_atomic(const volatile void* address) {
  visit(address, sizeof(int), kAtomic);
}

#define HOOKS(size)                        \
  void __tsan_read##size(void* address) {  \
    visit(address, size, kRead);           \
  }                                        \
  void __tsan_write##size(void* address) { \
    visit(address, size, kWrite);          \
  }
HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)

void __tsan_read_range(void* address, size_t size) {
  visit(address, size, kRead);
}

void __tsan_write_range(void* address, size_t size) {
  visit(address, size, kWrite);
}

void __tsan_init(void) {}
