#include "device_description.h"

#include "command_buffer.h"
#include "common.h"

// This is the minimum that OpenCL allows.
#define MIN_GLOBAL_MEMORY ((cl_ulong)128 << 20)

// Upstream lists several features twice.
static void drop_repeated_features(cl_device_id device) {
  cl_name_version* features = (cl_name_version*)device->opencl_features_with_version;
  size_t kept = 0;
  for (size_t next = 0; next < device->num_opencl_features_with_version; ++next) {
    size_t first = 0;
    while (first < kept && strcmp(features[first].name, features[next].name) != 0) ++first;
    if (first == kept) features[kept++] = features[next];
  }
  device->num_opencl_features_with_version = kept;
}

void clb_describe_device(cl_device_id device) {
  device->global_mem_size = max(device->global_mem_size, MIN_GLOBAL_MEMORY);
  device->global_var_max_size = max(device->global_var_max_size, (size_t)64 << 10);
  device->non_uniform_work_group_support = CL_TRUE;
#ifdef __aarch64__
  // Upstream sets these flags only on x86.
  device->single_fp_config |= CL_FP_DENORM | CL_FP_ROUND_TO_INF | CL_FP_ROUND_TO_ZERO | CL_FP_FMA |
                              CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
#endif
  // A kernel may require sub-groups of one.
  device->max_num_sub_groups = device->max_work_group_size;
  // OpenCL specifies this value for a device that has not passed Khronos's conformance process.
  device->version_of_latest_passed_cts = "v0000-01-01-00";
  const size_t names = strlen(device->builtin_kernel_list);
  if (names > 0 && device->builtin_kernel_list[names - 1] == ';')
    device->builtin_kernel_list[names - 1] = '\0';
  drop_repeated_features(device);
  clb_offer_command_buffers(device);
  clb_offer_image_formats(device);
}

bool clb_is_device_type(cl_device_type type) {
  const cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                               CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  return (type & known) != 0;
}
