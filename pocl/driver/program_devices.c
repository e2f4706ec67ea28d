// Answers a program's per-device queries. PoCL builds a program once for each root device, but the answers
// need an entry for each device that the program was created for, and several of those may be sub-devices of
// one root.
#include "pocl_binary.h"
#include "pocl_util.h"

cl_uint clb_distinct_devices(const cl_device_id* devices, cl_uint count, cl_device_id* distinct) {
  cl_uint kept = 0;
  for (cl_uint next = 0; next < count; ++next) {
    cl_uint first = 0;
    while (first < kept && distinct[first] != devices[next]) ++first;
    if (first == kept) distinct[kept++] = devices[next];
  }
  return kept;
}

void clb_name_devices(cl_program program, const cl_device_id* devices, cl_uint count, cl_int* binary_status) {
  program->named_devices = calloc(count, sizeof(cl_device_id));
  if (program->named_devices != NULL)
    program->num_named_devices = clb_distinct_devices(devices, count, program->named_devices);
  for (cl_uint i = 0; binary_status != NULL && i < count; ++i) binary_status[i] = CL_SUCCESS;
}

// Returns null if the program has not been built for the device.
static const unsigned char* binary_for(cl_program program, cl_device_id device, size_t* size) {
  *size = 0;
  for (cl_uint index = 0; index < program->num_devices; ++index) {
    if (program->devices[index] != pocl_real_dev(device)) continue;
    if (program->pocl_binaries[index] == NULL && program->build_status == CL_BUILD_SUCCESS) {
      if (device->ops->build_poclbinary != NULL) device->ops->build_poclbinary(program, index);
      POCL_LOCK_OBJ(program);
      if (program->pocl_binaries[index] == NULL && program->binaries[index] != NULL)
        pocl_binary_sizeof_binary(program, index);
      POCL_UNLOCK_OBJ(program);
    }
    *size = program->pocl_binary_sizes[index];
    return program->pocl_binaries[index];
  }
  return NULL;
}

static void list_binaries(cl_program program, const cl_device_id* devices, cl_uint count, size_t* sizes,
                          unsigned char** copies) {
  for (cl_uint i = 0; i < count; ++i) {
    size_t size = 0;
    const unsigned char* binary = binary_for(program, devices[i], &size);
    if (sizes != NULL) sizes[i] = size;
    if (copies != NULL && copies[i] != NULL && binary != NULL) memcpy(copies[i], binary, size);
  }
}

bool clb_is_query_by_device(cl_program_info name) {
  return name == CL_PROGRAM_NUM_DEVICES || name == CL_PROGRAM_DEVICES || name == CL_PROGRAM_BINARY_SIZES ||
         name == CL_PROGRAM_BINARIES;
}

cl_int clb_query_by_device(cl_program program, cl_program_info name, size_t param_value_size,
                           void* param_value, size_t* param_value_size_ret) {
  const bool has_own = program->named_devices != NULL;
  const cl_device_id* devices = has_own ? program->named_devices : program->context->create_devices;
  const cl_uint count = has_own ? program->num_named_devices : program->context->num_create_devices;
  if (name == CL_PROGRAM_NUM_DEVICES) POCL_RETURN_GETINFO(cl_uint, count);
  if (name == CL_PROGRAM_DEVICES) POCL_RETURN_GETINFO_SIZE(count * sizeof(cl_device_id), devices);
  if (name == CL_PROGRAM_BINARY_SIZES)
    POCL_RETURN_GETINFO_INNER(count * sizeof(size_t),
                              list_binaries(program, devices, count, param_value, NULL));
  POCL_RETURN_GETINFO_INNER(count * sizeof(char*), list_binaries(program, devices, count, NULL, param_value));
}
