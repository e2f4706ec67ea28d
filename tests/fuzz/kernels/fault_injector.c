// A library for LD_PRELOAD that makes any runtime fail on each kernel that contains "^=". INJECTED_FAULT says
// how: wrong, crash, hang or error. The tests use it to show that the fuzzer notices each kind of failure.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef void* Create(void* context, unsigned count, const char** sources, const size_t* lengths, int* status);

static int asked_for(const char* fault) {
  const char* asked = getenv("INJECTED_FAULT");
  return asked != NULL && strcmp(asked, fault) == 0;
}

void* clCreateProgramWithSource(void* context, unsigned count, const char** sources, const size_t* lengths,
                                int* status) {
  char* source = strdup(sources[0]);
  for (char* at = source; (at = strstr(at, "^=")) != NULL; at += 2) {
    if (asked_for("wrong")) *at = '|';
    if (asked_for("error")) *at = '?';
    if (asked_for("crash")) abort();
    for (volatile int spinning = asked_for("hang"); spinning;) continue;
  }
  Create* create = (Create*)dlsym(RTLD_NEXT, "clCreateProgramWithSource");
  void* program = create(context, count, (const char*[]){source}, lengths, status);
  free(source);
  return program;
}
