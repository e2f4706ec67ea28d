// Put in front of each file of this folder. src/probe/known_answers.cpp has the launches and the answers.

typedef struct {
  int weights[4];
} Settings;

// `same` is the buffer `out` again.
#define KNOWN_ANSWER(name) \
  kernel void name(global int* out, global int* same, global const int* in, int n, Settings settings)
