// Runs the kernel of kernel.cl, times it and checks its result.
// The first argument, or else OPENCL_PLATFORM, picks the platform by a part of its name or version.
// The default is PoCL, and without PoCL the first platform that has a device.
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The text of kernel.cl: see embed_kernel.cmake.
extern const char kernel_source[];

enum { ELEMENT_COUNT = 1 << 20, MAX_PLATFORMS = 64, MAX_TEXT = 1024 };

static void check(cl_int status, const char* call) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "%s failed with error %d, which CL/cl.h names\n", call, status);
  exit(EXIT_FAILURE);
}

static void* allocate(size_t bytes) {
  void* memory = malloc(bytes);
  check(memory != NULL ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "malloc");
  return memory;
}

static int contains_in_any_case(const char* text, const char* part) {
  do {
    size_t i = 0;
    while (part[i] != '\0' && tolower((unsigned char)text[i]) == tolower((unsigned char)part[i])) ++i;
    if (part[i] == '\0') return 1;
  } while (*text++ != '\0');
  return 0;
}

typedef struct {
  char name[MAX_TEXT];
  char version[MAX_TEXT];
  cl_device_id device;  // its first, of any type; NULL if it has none
} Platform;

static cl_uint list_platforms(Platform platforms[MAX_PLATFORMS]) {
  cl_platform_id ids[MAX_PLATFORMS];
  cl_uint count = 0;
  cl_int status = clGetPlatformIDs(MAX_PLATFORMS, ids, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR) return 0;
  check(status, "clGetPlatformIDs");
  if (count > MAX_PLATFORMS) count = MAX_PLATFORMS;
  for (cl_uint i = 0; i < count; ++i) {
    Platform* platform = &platforms[i];
    check(clGetPlatformInfo(ids[i], CL_PLATFORM_NAME, MAX_TEXT, platform->name, NULL), "clGetPlatformInfo");
    check(clGetPlatformInfo(ids[i], CL_PLATFORM_VERSION, MAX_TEXT, platform->version, NULL),
          "clGetPlatformInfo");
    platform->device = NULL;
    status = clGetDeviceIDs(ids[i], CL_DEVICE_TYPE_ALL, 1, &platform->device, NULL);
    if (status != CL_DEVICE_NOT_FOUND) check(status, "clGetDeviceIDs");
  }
  return count;
}

static const Platform* find_platform(const Platform* platforms, cl_uint count, const char* name) {
  for (const Platform* platform = platforms; platform < platforms + count; ++platform) {
    if (platform->device == NULL) continue;
    if (contains_in_any_case(platform->name, name) || contains_in_any_case(platform->version, name))
      return platform;
  }
  return NULL;
}

// `name` is empty for the default.
static cl_device_id pick_device(const char* name) {
  static Platform platforms[MAX_PLATFORMS];
  const cl_uint count = list_platforms(platforms);
  const Platform* chosen = *name == '\0' ? find_platform(platforms, count, "PoCL") : NULL;
  if (chosen == NULL) chosen = find_platform(platforms, count, name);
  if (chosen == NULL) {
    if (*name != '\0') fprintf(stderr, "No platform with a device matches \"%s\". ", name);
    fputs(count > 0 ? "The platforms are:\n" : "There is no OpenCL platform.\n", stderr);
    for (const Platform* each = platforms; each < platforms + count; ++each)
      fprintf(stderr, "  %s (%s)%s\n", each->name, each->version, each->device ? "" : ", with no device");
    exit(EXIT_FAILURE);
  }
  char device_name[MAX_TEXT];
  check(clGetDeviceInfo(chosen->device, CL_DEVICE_NAME, MAX_TEXT, device_name, NULL), "clGetDeviceInfo");
  printf("Platform: %s\nDevice: %s\n", chosen->name, device_name);
  return chosen->device;
}

// Prints the build log, which holds the warnings of a build that succeeds too.
static cl_program build_program(cl_context context, cl_device_id device) {
  const char* source = kernel_source;
  cl_int status = CL_SUCCESS;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  check(status, "clCreateProgramWithSource");
  status = clBuildProgram(program, 1, &device, "", NULL, NULL);

  size_t size = 0;
  check(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size),
        "clGetProgramBuildInfo");
  if (size > 1) {
    char* text = allocate(size);
    check(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, text, NULL),
          "clGetProgramBuildInfo");
    if (strspn(text, " \r\n") < strlen(text)) fprintf(stderr, "Build log:\n%s\n", text);
    free(text);
  }
  check(status, "clBuildProgram");
  return program;
}

static double milliseconds_of(cl_event event) {
  cl_ulong start = 0;
  cl_ulong end = 0;
  check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL),
        "clGetEventProfilingInfo");
  check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL),
        "clGetEventProfilingInfo");
  return (double)(end - start) / 1e6;
}

static void run_saxpy(cl_device_id device, float a, float* x, float* y, size_t count) {
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "clCreateContext");
  cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
  check(status, "clCreateCommandQueue");
  cl_program program = build_program(context, device);
  cl_kernel kernel = clCreateKernel(program, "saxpy", &status);
  check(status, "clCreateKernel");

  const size_t bytes = count * sizeof(float);
  cl_mem x_buffer = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes, x, &status);
  check(status, "clCreateBuffer");
  cl_mem y_buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, y, &status);
  check(status, "clCreateBuffer");
  check(clSetKernelArg(kernel, 0, sizeof a, &a), "clSetKernelArg");
  check(clSetKernelArg(kernel, 1, sizeof(cl_mem), &x_buffer), "clSetKernelArg");
  check(clSetKernelArg(kernel, 2, sizeof(cl_mem), &y_buffer), "clSetKernelArg");

  cl_event run = NULL;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, &run),
        "clEnqueueNDRangeKernel");
  check(clEnqueueReadBuffer(queue, y_buffer, CL_TRUE, 0, bytes, y, 1, &run, NULL), "clEnqueueReadBuffer");
  printf("The kernel took %.3f ms.\n", milliseconds_of(run));

  check(clReleaseEvent(run), "clReleaseEvent");
  check(clReleaseMemObject(y_buffer), "clReleaseMemObject");
  check(clReleaseMemObject(x_buffer), "clReleaseMemObject");
  check(clReleaseKernel(kernel), "clReleaseKernel");
  check(clReleaseProgram(program), "clReleaseProgram");
  check(clReleaseCommandQueue(queue), "clReleaseCommandQueue");
  check(clReleaseContext(context), "clReleaseContext");
}

// What the kernel should make of one element.
static float expected(float a, float x, float y) {
  return a * x + y;
}

static int is_close(float value, float wanted) {
  const float allowed = 1e-5F * (1 + (wanted < 0 ? -wanted : wanted));
  return value >= wanted - allowed && value <= wanted + allowed;
}

int main(int argc, char** argv) {
  const char* platform_name = argc > 1 ? argv[1] : getenv("OPENCL_PLATFORM");
  cl_device_id device = pick_device(platform_name != NULL ? platform_name : "");

  static float x[ELEMENT_COUNT];
  static float y[ELEMENT_COUNT];
  static float result[ELEMENT_COUNT];
  const float a = 2;
  for (int i = 0; i < ELEMENT_COUNT; ++i) {
    x[i] = (float)(i % 1000);
    y[i] = result[i] = (float)(i % 7 + 1);
  }
  run_saxpy(device, a, x, result, ELEMENT_COUNT);

  for (int i = 0; i < ELEMENT_COUNT; ++i) {
    const float wanted = expected(a, x[i], y[i]);
    if (is_close(result[i], wanted)) continue;
    fprintf(stderr, "Element %d is %g, but should be %g.\n", i, result[i], wanted);
    return EXIT_FAILURE;
  }
  printf("All %d results are right.\n", ELEMENT_COUNT);
  return EXIT_SUCCESS;
}
