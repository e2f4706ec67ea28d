// What a kernel that is compiled as C needs from the program that runs it.
#pragma once

typedef __SIZE_TYPE__ size_t;

enum { CLK_LOCAL_MEM_FENCE = 1, CLK_GLOBAL_MEM_FENCE = 2 };

struct Launch {
  unsigned dimensions;
  size_t global_size[3], local_size[3], offset[3];
  size_t sub_group_size;
};

struct Position {
  size_t group_id[3], local_id[3], local_size[3];
  size_t linear_id, sub_group_size;
};

struct Block {
  size_t size;
  int is_local;
};

// The kernel's library defines one, named "program".
struct Program {
  struct Launch launch;
  int block_count;
  const struct Block* blocks;
  void (*run_work_item)(void** blocks);
  char *local_variables, *local_variables_end;
};

extern struct Launch launch;
extern struct Position position;

enum Participants { kWorkGroup, kWholeSubGroup, kPartOfSubGroup };

// The work-items' values in a collective call. In a sub-group, `present` has a bit for each that took part.
struct Collective {
  const unsigned* values;
  size_t count, own;
  unsigned long present;
};

struct Collective join_collective(int line, enum Participants participants, unsigned value);
void wait_at_barrier(int line, int fences);
// The others will no longer wait for this work-item.
void leave_group(void);
void note_atomic(const volatile void* address);
