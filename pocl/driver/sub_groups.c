// Answers the host API's queries about sub-groups. They must agree with compiler/builtins/subgroups.cl.
#include "device_description.h"
#include "pocl_util.h"

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t param_value_size,
                              void* param_value, size_t* param_value_size_ret) {
  if (name != CL_DEVICE_SUB_GROUP_SIZES_INTEL) return CL_INVALID_VALUE;
  size_t sizes[CLBOOTSTRAP_LARGEST_SUB_GROUP];
  size_t count = 0;
  for (size_t size = 1; size <= CLBOOTSTRAP_LARGEST_SUB_GROUP; size *= 2) sizes[count++] = size;
  POCL_RETURN_GETINFO_ARRAY(size_t, count, sizes);
}

static size_t largest_group_of(cl_kernel kernel, cl_device_id device, unsigned index) {
  const size_t* required = kernel->meta->reqd_wg_size;
  if (required[0] > 0) return required[0] * required[1] * required[2];
  const size_t* limits = kernel->meta->max_workgroup_size;
  return limits != NULL && limits[index] > 0 ? limits[index] : device->max_work_group_size;
}

static bool holds_dimensions(size_t bytes) {
  return bytes > 0 && bytes <= 3 * sizeof(size_t) && bytes % sizeof(size_t) == 0;
}

// Finds a local size with `count` sub-groups. It is all zeros if the kernel allows none.
static void find_local_size(cl_kernel kernel, size_t lanes, size_t most, size_t count, size_t dimensions,
                            size_t local[3]) {
  const size_t* required = kernel->meta->reqd_wg_size;
  bool exists = count > 0 && count <= (most + lanes - 1) / lanes;
  for (size_t axis = 0; axis < 3; ++axis) {
    local[axis] = required[0] > 0 ? required[axis] : axis == 0 ? min(count * lanes, most) : 1;
    exists &= axis < dimensions || local[axis] == 1;
  }
  if (!exists || (local[0] * local[1] * local[2] + lanes - 1) / lanes != count)
    memset(local, 0, 3 * sizeof *local);
}

static cl_int get_sub_group_info(cl_device_id device, cl_kernel kernel, unsigned index,
                                 cl_kernel_sub_group_info name, size_t input_size, const void* input,
                                 size_t param_value_size, void* param_value, size_t* param_value_size_ret) {
  const size_t required = kernel->meta->traits.required_sub_group_size;
  const size_t lanes = required != 0 ? required : CLBOOTSTRAP_SUB_GROUP_SIZE;
  const size_t most = largest_group_of(kernel, device, index);
  const size_t* numbers = input;
  switch (name) {
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
      POCL_RETURN_GETINFO(size_t, required);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
      POCL_RETURN_GETINFO(size_t, (most + lanes - 1) / lanes);
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE: {
      if (input == NULL || !holds_dimensions(input_size)) return CL_INVALID_VALUE;
      size_t items = 1;
      for (size_t axis = 0; axis < input_size / sizeof(size_t); ++axis) items *= numbers[axis];
      if (name == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE)
        POCL_RETURN_GETINFO(size_t, (items + lanes - 1) / lanes);
      POCL_RETURN_GETINFO(size_t, required != 0 ? required : min(lanes, items));
    }
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
      if (input == NULL || input_size != sizeof(size_t) ||
          (param_value != NULL && !holds_dimensions(param_value_size)))
        return CL_INVALID_VALUE;
      const size_t dimensions = holds_dimensions(param_value_size) ? param_value_size / sizeof(size_t) : 3;
      size_t local[3];
      find_local_size(kernel, lanes, most, *numbers, dimensions, local);
      POCL_RETURN_GETINFO_ARRAY(size_t, dimensions, local);
    }
    default:
      return CL_INVALID_VALUE;
  }
}

void clb_set_sub_group_ops(struct pocl_device_ops* ops) {
  ops->get_device_info_ext = get_device_info;
  ops->get_subgroup_info_ext = get_sub_group_info;
}
