// Replaces PoCL's clCreateProgramWithIL.c. Only the header is checked here. A module that is damaged further
// on fails at build time, when there is a log to say why.
#include <alloca.h>

#include "pocl_cl.h"
#include "pocl_shared.h"
#include "spirv/hooks.h"

static cl_int create_with_il(cl_context context, const void* il, size_t length, cl_program* made) {
  if (!IS_CL_OBJECT_VALID(context)) return CL_INVALID_CONTEXT;
  cl_device_id* devices = alloca(context->num_devices * sizeof(cl_device_id));
  cl_uint count = 0;
  for (cl_uint at = 0; at < context->num_devices; ++at)
    if (context->devices[at]->num_ils_with_version > 0) devices[count++] = context->devices[at];
  if (count == 0) return CL_INVALID_OPERATION;
  if (il == NULL || !clb_spirv_has_header(il, length)) return CL_INVALID_VALUE;

  cl_int status = CL_SUCCESS;
  cl_program program = create_program_skeleton(context, count, devices, NULL, NULL, NULL, &status, CL_TRUE);
  if (program == NULL) return status;
  status = clb_spirv_keep_module(program, il, length);
  if (status == CL_SUCCESS)
    *made = program;
  else
    POname(clReleaseProgram)(program);
  return status;
}

CL_API_ENTRY cl_program CL_API_CALL POname(clCreateProgramWithIL)(cl_context context, const void* il,
                                                                  size_t length, cl_int* errcode_ret) {
  cl_program program = NULL;
  const cl_int status = create_with_il(context, il, length, &program);
  if (errcode_ret != NULL) *errcode_ret = status;
  return program;
}
POsym(clCreateProgramWithIL)
