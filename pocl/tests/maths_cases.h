// Arguments for the maths functions, and the error of a result in ULPs, against long double.
#pragma once
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>

#include "../../tests/fixtures/first_device.h"

// A multiple of every vector's length.
enum { kCount = 3 << 13 };

typedef union {
  _Alignas(64) float floats[kCount];
  double doubles[kCount];
} Numbers;
static Numbers x, y, results;

// Halves are passed to and from the kernel as floats.
typedef enum { kFloat, kDouble, kHalf, kPrecisions } Precision;
static const struct {
  const char* name;
  int digits, least_exponent, most_exponent;
} precisions[] = {{"float", 24, -126, 127}, {"double", 53, -1022, 1023}, {"half", 11, -14, 15}};

typedef struct {
  const char* name;
  double bound;      // OpenCL's, on the error
  double low, high;  // of the usual arguments
  long double (*of_one)(long double);
  // Otherwise, with the second argument as a kernel writes it.
  long double (*of_two)(long double, long double);
  const char* second;
  const char* call;  // if it is not NAME(x) or NAME(x, second)
} Function;

static long double power_of_ten(long double power) {
  return powl(10, power);
}

static long double exact_powr(long double base, long double power) {
  return isnan(base) || base < 0 || isnan(power * logl(base)) ? NAN : powl(fabsl(base), power);
}

static int saturated(long double number) {
  return isnan(number) ? 0 : (int)fminl(fmaxl(number, INT_MIN), INT_MAX);
}

static long double exact_pown(long double base, long double power) {
  return powl(base, saturated(power));
}

static long double exact_ldexp(long double number, long double power) {
  return ldexpl(number, saturated(power));
}

// The common ones. A kernel defines WHOLE(y) as saturated(y).
static const Function functions[] = {{"exp", 3, -20, 20, .of_one = expl},
                                     {"exp2", 3, -20, 20, .of_one = exp2l},
                                     {"exp10", 3, -9, 9, .of_one = power_of_ten},
                                     {"log", 3, 0, 4, .of_one = logl},
                                     {"log2", 3, 0, 4, .of_one = log2l},
                                     {"log10", 3, 0, 4, .of_one = log10l},
                                     {"sin", 4, -20, 20, .of_one = sinl},
                                     {"cos", 4, -20, 20, .of_one = cosl},
                                     {"sinh", 4, -5, 5, .of_one = sinhl},
                                     {"cosh", 4, -5, 5, .of_one = coshl},
                                     {"tanh", 5, -5, 5, .of_one = tanhl},
                                     {"asinh", 4, -5, 5, .of_one = asinhl},
                                     {"erf", 16, -3, 3, .of_one = erfl},
                                     {"pow", 16, 0, 4, NULL, powl, ", y"},
                                     {"powr", 16, 0, 4, NULL, exact_powr, ", y"},
                                     {"pown", 16, -4, 4, NULL, exact_pown, ", WHOLE(y)"},
                                     {"ldexp", 0.5, -4, 4, NULL, exact_ldexp, ", WHOLE(y)"},
                                     {"fmod", 0, -100, 100, NULL, fmodl, ", y"}};
enum { kFunctions = sizeof functions / sizeof *functions };

static double between(double low, double high) {
  return low + (high - low) * (drand48() + drand48() * 0x1p-48);
}

static long double last_place_of(long double number, Precision precision) {
  const int exponent = ilogbl(fmaxl(fabsl(number), ldexpl(1, precisions[precision].least_exponent)));
  return ldexpl(1, exponent + 1 - precisions[precision].digits);
}

static long double rounded_to(Precision precision, long double number) {
  if (!isfinite(number)) return number;
  const long double step = last_place_of(number, precision);
  const long double nearest = rintl(number / step) * step;
  return nearest != 0 && ilogbl(nearest) > precisions[precision].most_exponent ? nearest * INFINITY : nearest;
}

static void set_arguments(Precision precision, int i, double first, double second) {
  if (precision == kDouble) {
    x.doubles[i] = first;
    y.doubles[i] = second;
  } else {
    x.floats[i] = (float)rounded_to(precision, first);
    y.floats[i] = (float)rounded_to(precision, second);
  }
}

// Each pair of these values is tried, with each sign.
static void set_special_arguments(Precision precision) {
  const double values[] = {
      0,       0.5,          1,       2,          3,        6,          89,           104,
      710,     745,          0x1p13,  0x1p24 - 1, 0x1p30,   0x1p53 - 1, FLT_TRUE_MIN, FLT_MIN,
      FLT_MAX, DBL_TRUE_MIN, DBL_MIN, DBL_MAX,    INFINITY, NAN};
  const int count = 2 * sizeof values / sizeof *values;
  for (int i = 0; i < count; ++i)
    for (int j = 0; j < count; ++j)
      set_arguments(precision, i * count + j, i % 2 ? -values[i / 2] : values[i / 2],
                    j % 2 ? -values[j / 2] : values[j / 2]);
}

// Round 0 has only usual arguments. The others add special values, all magnitudes, numbers next to 1 with a
// huge y, and numbers next to a multiple of pi/2.
static void draw_arguments(const Function* function, Precision precision, int round) {
  srand48(round);
  const int most = precisions[precision].most_exponent + precisions[precision].digits + 4;
  for (int i = 0; i < kCount; ++i) {
    double first = between(function->low, function->high);
    double second = between(-10, 10);
    const int power = (int)between(0, precisions[precision].digits - 1);
    const int kind = round == 0 ? 0 : (int)between(0, 6);
    if (kind == 2) first = ldexp(between(-1, 1), (int)between(-most, most));
    if (kind == 3) first = between(-most, most);
    if (kind == 2 && i % 2 == 0) second = between(-2 * most, 2 * most);
    if (kind == 4) first = 1 + ldexp(between(-0.5, 1), -power);
    if (kind == 4) second = ldexp(between(-most, most), power);
    if (kind == 5) first = floor(ldexp(between(0, 1), power)) * M_PI_2;
    if (kind == 5) second = rint(second);
    set_arguments(precision, i, first, second);
  }
  if (round > 0) set_special_arguments(precision);
}

static long double number_at(const Numbers* numbers, Precision precision, int i) {
  return precision == kDouble ? numbers->doubles[i] : numbers->floats[i];
}

static long double exact_at(const Function* function, Precision precision, int i) {
  const long double first = number_at(&x, precision, i);
  return function->of_one != NULL ? function->of_one(first)
                                  : function->of_two(first, number_at(&y, precision, i));
}

// A wrong NaN, infinity or sign of zero is infinitely wrong.
static double error_of(long double got, long double exact, Precision precision) {
  const long double rounded = rounded_to(precision, exact);
  if (isnan(got) || isnan(exact)) return isnan(got) && isnan(exact) ? 0 : INFINITY;
  if (isinf(got) || isinf(rounded) || exact == 0)
    return got == rounded && !signbit(got) == !signbit(rounded) ? 0 : INFINITY;
  return (double)(fabsl(got - exact) / last_place_of(exact, precision));
}

static cl_context context;
static cl_command_queue queue;
static cl_mem buffers[3];

static void open_device(void) {
  cl_device_id device = NULL;
  context = open_first_device(&device);
  queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
  for (int i = 0; i < 3; ++i) buffers[i] = clCreateBuffer(context, 0, sizeof x, NULL, &status);
  require("clCreateBuffer");
}

// Its first arguments are x, y and the results.
static cl_kernel kernel_of(const char* source, const char* options) {
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  status = clBuildProgram(program, 0, NULL, options, NULL, NULL);
  require("clBuildProgram");
  cl_kernel kernel = clCreateKernel(program, "k", &status);
  require("clCreateKernel");
  for (cl_uint i = 0; i < 3; ++i) clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
  return kernel;
}

static void launch(cl_kernel kernel, size_t items, cl_event* event) {
  status = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, event);
  require("clEnqueueNDRangeKernel");
}

static void compute(cl_kernel kernel, size_t items) {
  clEnqueueWriteBuffer(queue, buffers[0], CL_TRUE, 0, sizeof x, &x, 0, NULL, NULL);
  clEnqueueWriteBuffer(queue, buffers[1], CL_TRUE, 0, sizeof y, &y, 0, NULL, NULL);
  launch(kernel, items, NULL);
  status = clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, sizeof results, &results, 0, NULL, NULL);
  require("clEnqueueReadBuffer");
}
