// check_maths ROUNDS OPTIONS WIDTH...: prints the worst error of each maths function on the first device, and
// exits with 1 if any is beyond OpenCL's bound. A WIDTH is a vector's, 1, or 0 for work-items that stay
// scalar.
#include "maths_cases.h"

enum { kMostWidths = 8 };

static cl_kernel kernel_for(bool is_double, int width, const char* options) {
  char source[2048];
  const char* type = is_double ? "double" : "float";
  char* end = source + (width <= 1 ? sprintf(source, "#define WHOLE convert_int_sat\n")
                                   : sprintf(source, "#define WHOLE convert_int%d_sat\n", width));
  end += sprintf(end, "kernel void k(global %s%s* a, global %s* b, global %s* out, int which) {",
                 width == 0 ? "volatile " : "", type, type, type);
  if (width <= 1)
    end += sprintf(end, "size_t i = get_global_id(0); %s x = a[i], y = b[i];", type);
  else
    end += sprintf(end, "size_t i = get_global_id(0); %s%d x = vload%d(i, a), y = vload%d(i, b);", type,
                   width, width, width);
  for (int which = 0; which < kFunctions; ++which)
    end += sprintf(end, "if (which == %d) x = %s(x%s); else ", which, functions[which].name,
                   functions[which].second != NULL ? functions[which].second : "");
  if (width <= 1)
    sprintf(end, "; out[i] = x; }");
  else
    sprintf(end, "; vstore%d(x, i, out); }", width);
  return kernel_of(source, options);
}

typedef struct {
  double error;
  long double x, y;
  int width;
} Worst;

static Worst worst_of(int which, bool is_double, int rounds, const cl_kernel* kernels, const int* widths) {
  static long double exact[kCount];
  Worst worst = {0};
  for (int round = 1; round <= rounds; ++round) {
    draw_arguments(&functions[which], is_double, round);
    for (int i = 0; i < kCount; ++i) exact[i] = exact_at(&functions[which], is_double, i);
    for (int k = 0; kernels[k] != NULL; ++k) {
      clSetKernelArg(kernels[k], 3, sizeof which, &which);
      compute(kernels[k], kCount / (widths[k] > 1 ? widths[k] : 1));
      for (int i = 0; i < kCount; ++i) {
        const double error = error_of(number_at(&results, is_double, i), exact[i], is_double);
        if (error > worst.error)
          worst = (Worst){error, number_at(&x, is_double, i), number_at(&y, is_double, i), widths[k]};
      }
    }
  }
  return worst;
}

int main(int argc, char** argv) {
  if (argc < 4 || argc > 3 + kMostWidths) return 2;
  open_device();
  bool all_within = true;
  for (int is_double = 0; is_double < 2; ++is_double) {
    cl_kernel kernels[kMostWidths + 1] = {NULL};
    int widths[kMostWidths] = {0};
    for (int k = 0; k < argc - 3; ++k) {
      widths[k] = (int)strtol(argv[3 + k], NULL, 10);
      kernels[k] = kernel_for(is_double, widths[k], argv[2]);
    }
    for (int which = 0; which < kFunctions; ++which) {
      const Worst worst = worst_of(which, is_double, (int)strtol(argv[1], NULL, 10), kernels, widths);
      const bool within = worst.error <= functions[which].bound;
      all_within &= within;
      printf("%s %s of %s: %.2f ULP at %La, %La, width %d\n", within ? "right" : "WRONG",
             functions[which].name, is_double ? "double" : "float", worst.error, worst.x, worst.y,
             worst.width);
    }
  }
  return all_within ? 0 : 1;
}
