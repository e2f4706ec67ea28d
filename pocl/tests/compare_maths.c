// Compares the maths functions of the first OpenCL device with the vector functions of SLEEF and of glibc's
// libmvec: the worst error in ULPs, and nanoseconds for each element. Run it on one core. The libraries'
// vectors are the widest that this file is compiled for.
#include <dlfcn.h>
#include <time.h>

#include "other_maths_cases.h"

#ifdef __AVX512F__
enum { kVectorBytes = 64, kAbiLetter = 'e' };
#else
enum { kVectorBytes = 32, kAbiLetter = 'd' };
#endif
enum { kErrorRounds = 4, kTimedRounds = 200 };
typedef double Vector __attribute__((vector_size(kVectorBytes), may_alias));
typedef Vector (*VectorFunction)(Vector, Vector);

// One of the two is null.
typedef struct {
  cl_kernel kernel;
  VectorFunction function;
} Contestant;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void run(Contestant who, Precision precision) {
  if (who.kernel != NULL) return compute(who.kernel, kCount);
  for (size_t i = 0; i < kCount * (precision == kDouble ? sizeof(double) : sizeof(float)) / kVectorBytes; ++i)
    ((Vector*)&results)[i] = who.function(((Vector*)&x)[i], ((Vector*)&y)[i]);
}

static double time_again(Contestant who, Precision precision) {
  if (who.kernel == NULL) {
    const double start = now();
    run(who, precision);
    return now() - start;
  }
  cl_event event = NULL;
  launch(who.kernel, kCount, &event);
  clWaitForEvents(1, &event);
  cl_ulong start = 0;
  cl_ulong end = 0;
  clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
  clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
  clReleaseEvent(event);
  return (double)(end - start);
}

static void report(Contestant who, const Function* function, Precision precision) {
  if (who.kernel == NULL && who.function == NULL) {
    printf(" none |");
    return;
  }
  double worst = 0;
  for (int round = kErrorRounds; round >= 0; --round) {
    draw_arguments(function, precision, round);
    run(who, precision);
    for (int i = 0; i < kCount; ++i)
      worst = fmax(worst,
                   error_of(number_at(&results, precision, i), exact_at(function, precision, i), precision));
  }
  double least = INFINITY;
  for (int round = 0; round < kTimedRounds; ++round) least = fmin(least, time_again(who, precision));
  printf(" %.2f, %.2f ns |", worst, least / kCount);
}

static Contestant in_library(const char* library, const char* name) {
  void* handle = dlopen(library, RTLD_LAZY);
  return (Contestant){NULL, handle != NULL ? (VectorFunction)dlsym(handle, name) : NULL};
}

static int lanes_of(Precision precision) {
  return kVectorBytes / (precision == kDouble ? 8 : 4);
}

static Contestant in_sleef(const Function* function, Precision precision, const char* bound) {
  char name[64];
  snprintf(name, sizeof name, "Sleef_%s%c%d_%s", function->name, *precisions[precision].name,
           lanes_of(precision), bound);
  return in_library("libsleef.so.3", name);
}

static void compare(const Function* function, Precision precision) {
  const char* type = precisions[precision].name;
  const bool takes_two = function->of_two != NULL;
  char text[256];
  printf("| `%s` of `%s` |", function->name, type);
  snprintf(
      text, sizeof text,
      "#define WHOLE convert_int_sat\ntypedef %s T; kernel void k(global T* a, global T* b, global T* out) {"
      "size_t i = get_global_id(0); T y = b[i]; out[i] = %s(a[i]%s); }",
      type, function->name, takes_two ? function->second : "");
  report((Contestant){kernel_of(text, ""), NULL}, function, precision);
  // Each function has one of the first three.
  Contestant exact = {NULL, NULL};
  for (const char* const* bound = (const char*[]){"u05", "u10", "u15", NULL}; *bound != NULL; ++bound)
    if (exact.function == NULL) exact = in_sleef(function, precision, *bound);
  report(exact, function, precision);
  report(in_sleef(function, precision, "u35"), function, precision);
  snprintf(text, sizeof text, "_ZGV%cN%d%s_%s%s", kAbiLetter, lanes_of(precision), takes_two ? "vv" : "v",
           function->name, precision == kDouble ? "" : "f");
  report(in_library("libmvec.so.1", text), function, precision);
  printf("\n");
}

int main(void) {
  open_device();
  printf("| Function | Device | SLEEF, exact | SLEEF, 3.5 ULP | libmvec |\n|---|---|---|---|---|\n");
  for (Precision precision = kFloat; precision <= kDouble; ++precision) {
    for (int which = 0; which < kFunctions; ++which) compare(&functions[which], precision);
    for (int which = 0; which < kOtherFunctions; ++which)
      if (other_functions[which].call == NULL && other_functions[which].bound > 0.5)
        compare(&other_functions[which], precision);
  }
  return 0;
}
