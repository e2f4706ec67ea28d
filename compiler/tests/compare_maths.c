// Compares the maths functions of the first OpenCL device with the vector functions of SLEEF and of glibc's
// libmvec, on one core: the worst error in ULPs against long double, and nanoseconds for each element.
// docs/compiler.md has the command. The libraries' vectors are the widest that this file is compiled for.
#include <dlfcn.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>

#include "../../tests/fixtures/first_device.h"

#ifdef __AVX512F__
enum { kVectorBytes = 64, kAbiLetter = 'e' };
#else
enum { kVectorBytes = 32, kAbiLetter = 'd' };
#endif
enum { kCount = 1 << 15, kRounds = 64 };
typedef double Vector __attribute__((vector_size(kVectorBytes)));
typedef Vector (*VectorFunction)(Vector, Vector);

typedef union {
  float floats[kCount];
  double doubles[kCount];
  Vector vectors[kCount * sizeof(double) / kVectorBytes];
} Numbers;
static Numbers x, y, results;

typedef struct {
  const char* name;
  long double (*exact)(long double);  // null for pow
  double low, high;                   // of the usual arguments
} Function;

typedef struct {
  const Function* function;
  bool is_double;
  cl_kernel kernel;
  VectorFunction vector_function;
} Contestant;

static cl_command_queue queue;
static cl_mem buffers[3];

static double between(double low, double high) {
  return low + (high - low) * (drand48() + drand48() * 0x1p-48);
}

// Every other round spreads x over all magnitudes, or next to 1 with a huge y, or next to a multiple of pi/2.
static void draw_arguments(const Contestant* who, int round) {
  srand48(round);
  const int most = who->is_double ? 1080 : 155;
  for (int i = 0; i < kCount; ++i) {
    double first = between(who->function->low, who->function->high);
    double second = between(-10, 10);
    const int power = (int)between(0, who->is_double ? 52 : 23);
    if (round % 8 == 1) first = ldexp(between(-1, 1), (int)between(-most, most));
    if (round % 8 == 3) first = between(-most, most);
    if (round % 8 == 5) first = 1 + ldexp(between(-0.5, 1), -power), second = ldexp(between(-most, most), power);
    if (round % 8 == 7) first = floor(ldexp(between(0, 1), power)) * M_PI_2, second = rint(second);
    if (who->is_double)
      x.doubles[i] = first, y.doubles[i] = second;
    else
      x.floats[i] = (float)first, y.floats[i] = (float)second;
  }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double run(const Contestant* who) {
  const size_t bytes = kCount * (who->is_double ? sizeof(double) : sizeof(float));
  if (who->kernel == NULL) {
    const double start = now();
    for (size_t i = 0; i < bytes / kVectorBytes; ++i) results.vectors[i] = who->vector_function(x.vectors[i], y.vectors[i]);
    return now() - start;
  }
  clEnqueueWriteBuffer(queue, buffers[0], CL_TRUE, 0, bytes, &x, 0, NULL, NULL);
  clEnqueueWriteBuffer(queue, buffers[1], CL_TRUE, 0, bytes, &y, 0, NULL, NULL);
  const double start = now();
  status = clEnqueueNDRangeKernel(queue, who->kernel, 1, NULL, &(size_t){kCount}, NULL, 0, NULL, NULL);
  require("clEnqueueNDRangeKernel");
  clFinish(queue);
  const double taken = now() - start;
  clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, bytes, &results, 0, NULL, NULL);
  return taken;
}

static double error_at(const Contestant* who, int i) {
  const long double first = who->is_double ? x.doubles[i] : x.floats[i];
  const long double got = who->is_double ? results.doubles[i] : results.floats[i];
  const long double exact = who->function->exact != NULL ? who->function->exact(first)
                                                         : powl(first, who->is_double ? y.doubles[i] : y.floats[i]);
  const long double rounded = who->is_double ? (double)exact : (float)exact;
  if (!isfinite(got) || !isfinite(rounded)) return got == rounded || (isnan(got) && isnan(rounded)) ? 0 : INFINITY;
  const long double size = fmaxl(fabsl(exact), who->is_double ? DBL_MIN : FLT_MIN);
  return (double)(fabsl(got - exact) / ldexpl(who->is_double ? DBL_EPSILON : FLT_EPSILON, ilogbl(size)));
}

static void report(const Contestant* who) {
  if (who->kernel == NULL && who->vector_function == NULL) {
    printf(" none |");
    return;
  }
  double worst = 0;
  double least = INFINITY;
  for (int round = 0; round < kRounds; ++round) {
    draw_arguments(who, round);
    const double taken = run(who);
    if (round % 2 == 0) least = fmin(least, taken);
    for (int i = 0; i < kCount; ++i) worst = fmax(worst, error_at(who, i));
  }
  printf(" %.2f, %.2f ns |", worst, least / kCount);
}

static cl_kernel kernel_for(cl_context context, const Function* function, const char* type) {
  char source[256];
  snprintf(source, sizeof source,
           "typedef %s T; kernel void k(global T* x, global T* y, global T* out) {"
           "size_t i = get_global_id(0); out[i] = %s(x[i]%s); }",
           type, function->name, function->exact == NULL ? ", y[i]" : "");
  cl_program program = clCreateProgramWithSource(context, 1, (const char*[]){source}, NULL, &status);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "k", &status);
  require("clCreateKernel");
  for (cl_uint i = 0; i < 3; ++i) clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
  return kernel;
}

static VectorFunction in_library(const char* library, const char* name) {
  void* handle = dlopen(library, RTLD_LAZY);
  return handle != NULL ? (VectorFunction)dlsym(handle, name) : NULL;
}

// With an argument, only the device is measured.
int main(int argc, char** argv) {
  (void)argv;
  static const Function functions[] = {
      {"exp", expl, -20, 20},   {"exp2", exp2l, -20, 20},  {"exp10", exp10l, -9, 9}, {"log", logl, 0, 4},
      {"log2", log2l, 0, 4},    {"log10", log10l, 0, 4},   {"sin", sinl, -20, 20},   {"cos", cosl, -20, 20},
      {"sinh", sinhl, -5, 5},   {"cosh", coshl, -5, 5},    {"erf", erfl, -3, 3},     {"pow", NULL, 0, 4}};
  cl_device_id device = NULL;
  cl_context context = open_first_device(&device);
  queue = clCreateCommandQueue(context, device, 0, &status);
  for (int i = 0; i < 3; ++i) buffers[i] = clCreateBuffer(context, 0, sizeof x, NULL, &status);
  require("clCreateBuffer");

  printf("| Function | Ours | SLEEF | libmvec |\n|---|---|---|---|\n");
  for (int is_double = 0; is_double < 2; ++is_double)
    for (const Function* function = functions; function < functions + sizeof functions / sizeof *functions; ++function) {
      const char* type = is_double ? "double" : "float";
      const int lanes = kVectorBytes / (is_double ? 8 : 4);
      printf("| `%s` of `%s` |", function->name, type);
      report(&(Contestant){function, is_double, kernel_for(context, function, type), NULL});
      char name[64];
      snprintf(name, sizeof name, "Sleef_%s%c%d_u10", function->name, *type, lanes);
      if (argc == 1) report(&(Contestant){function, is_double, NULL, in_library("libsleef.so.3", name)});
      snprintf(name, sizeof name, "_ZGV%cN%d%s_%s%s", kAbiLetter, lanes, function->exact == NULL ? "vv" : "v",
               function->name, is_double ? "" : "f");
      if (argc == 1) report(&(Contestant){function, is_double, NULL, in_library("libmvec.so.1", name)});
      printf("\n");
    }
  return 0;
}
