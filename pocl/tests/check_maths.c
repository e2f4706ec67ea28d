// check_maths common|other ROUNDS OPTIONS WIDTH...: prints the worst error of each of those maths functions
// on the first device, and exits with 1 if any is beyond OpenCL's bound. A WIDTH is a vector's, 1, or 0 for
// work-items that stay scalar.
#include <string.h>

#include "other_maths_cases.h"

enum { kMaxWidths = 8 };
static const Function* checked = functions;
static int checked_count = kFunctions;

static cl_kernel kernel_for(Precision precision, int width, const char* options) {
  char source[8192];
  char lanes[16] = "";
  if (width > 1) sprintf(lanes, "%d", width);
  const char* stored = precision == kDouble ? "double" : "float";
  char* end =
      source +
      sprintf(source,
              "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
              "#undef vload\n#undef vstore\n#define vload(i, p) p[i]\n#define vstore(x, i, p) p[i] = x\n"
              "#define WHOLE convert_int%1$s_sat\n#define REAL convert_%2$s%1$s\n"
              "kernel %4$s void k(global %3$s* a, global %3$s* b, global %3$s* out, int which) {"
              "  size_t i = get_global_id(0);"
              "  %2$s%1$s x = REAL(vload%1$s(i, a)), y = REAL(vload%1$s(i, b)), z; int%1$s n;",
              lanes, precisions[precision].name, stored,
              width == 0 ? "__attribute__((reqd_work_group_size(1, 1, 1)))" : "");
  for (int which = 0; which < checked_count; ++which) {
    const Function* function = &checked[which];
    end += sprintf(end, "if (which == %d) x = ", which);
    end += function->call != NULL ? sprintf(end, "%s; else ", function->call)
                                  : sprintf(end, "%s(x%s); else ", function->name,
                                            function->second != NULL ? function->second : "");
  }
  sprintf(end, "; vstore%1$s(convert_%2$s%1$s(x), i, out); }", lanes, stored);
  return kernel_of(source, options);
}

typedef struct {
  double error;
  long double x, y, got;
  int width;
} Worst;

static Worst worst_of(int which, Precision precision, int rounds, const cl_kernel* kernels,
                      const int* widths) {
  static long double exact[kCount];
  Worst worst = {0};
  for (int round = 1; round <= rounds; ++round) {
    draw_arguments(&checked[which], precision, round);
    for (int i = 0; i < kCount; ++i) exact[i] = exact_at(&checked[which], precision, i);
    for (int k = 0; kernels[k] != NULL; ++k) {
      clSetKernelArg(kernels[k], 3, sizeof which, &which);
      compute(kernels[k], kCount / (widths[k] > 1 ? widths[k] : 1));
      for (int i = 0; i < kCount; ++i) {
        const long double got = number_at(&results, precision, i);
        const double error = error_of(got, exact[i], precision);
        if (error > worst.error)
          worst = (Worst){error, number_at(&x, precision, i), number_at(&y, precision, i), got, widths[k]};
      }
    }
  }
  return worst;
}

int main(int argc, char** argv) {
  if (argc < 5 || argc > 4 + kMaxWidths) return 2;
  if (strcmp(argv[1], "other") == 0) {
    checked = other_functions;
    checked_count = kOtherFunctions;
  }
  open_device();
  bool all_within = true;
  cl_device_id device = NULL;
  clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
  // It is 0 on a device without cl_khr_fp16.
  cl_uint half_width = 0;
  clGetDeviceInfo(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, sizeof half_width, &half_width, NULL);
  for (Precision precision = kFloat; precision < (half_width > 0 ? kPrecisions : kHalf); ++precision) {
    cl_kernel kernels[kMaxWidths + 1] = {NULL};
    int widths[kMaxWidths] = {0};
    for (int k = 0; k < argc - 4; ++k) {
      widths[k] = (int)strtol(argv[4 + k], NULL, 10);
      kernels[k] = kernel_for(precision, widths[k], argv[3]);
    }
    for (int which = 0; which < checked_count; ++which) {
      const Worst worst = worst_of(which, precision, (int)strtol(argv[2], NULL, 10), kernels, widths);
      // No bound of cl_khr_fp16 is below 1, but for the functions that are rounded correctly.
      const bool within = worst.error <= fmin(checked[which].bound, precision == kHalf ? 1 : INFINITY);
      all_within &= within;
      printf("%s %s of %s: %.2f ULP, %La at %La, %La, width %d\n", within ? "right" : "WRONG",
             checked[which].name, precisions[precision].name, worst.error, worst.got, worst.x, worst.y,
             worst.width);
    }
  }
  return all_within ? 0 : 1;
}
