// Validates and retains the kernel arguments that are objects: buffers, images and samplers.
#include "pocl_cl.h"

cl_int clb_check_argument(const struct pocl_argument_info* about, size_t size, const void* value) {
  if (about->type == POCL_ARG_TYPE_POINTER && value != NULL && size == sizeof(cl_mem)) {
    cl_mem buffer = *(const cl_mem*)value;
    return buffer == NULL || (IS_CL_OBJECT_VALID(buffer) && !buffer->is_image) ? CL_SUCCESS
                                                                               : CL_INVALID_MEM_OBJECT;
  }
  if (about->type != POCL_ARG_TYPE_SAMPLER && about->type != POCL_ARG_TYPE_IMAGE) return CL_SUCCESS;
  if (size != sizeof(void*)) return CL_INVALID_ARG_SIZE;
  if (about->type == POCL_ARG_TYPE_SAMPLER)
    return value != NULL && IS_CL_OBJECT_VALID(*(const cl_sampler*)value) ? CL_SUCCESS : CL_INVALID_SAMPLER;
  if (value == NULL) return CL_INVALID_ARG_VALUE;
  cl_mem image = *(const cl_mem*)value;
  if (!IS_CL_OBJECT_VALID(image) || !image->is_image) return CL_INVALID_MEM_OBJECT;
  const cl_kernel_arg_access_qualifier access = about->access_qualifier;
  const cl_mem_flags forbidden = access == CL_KERNEL_ARG_ACCESS_READ_ONLY    ? CL_MEM_WRITE_ONLY
                                 : access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? CL_MEM_READ_ONLY
                                                                             : 0;
  return (image->flags & forbidden) == 0 ? CL_SUCCESS : CL_INVALID_ARG_VALUE;
}

static void for_each_object(cl_kernel kernel, const struct pocl_argument* arguments,
                            cl_int (*on_sampler)(cl_sampler), cl_int (*on_image)(cl_mem)) {
  for (unsigned i = 0; i < kernel->meta->num_args; ++i) {
    const pocl_argument_type type = kernel->meta->arg_info[i].type;
    if (arguments[i].value == NULL) continue;
    if (type == POCL_ARG_TYPE_SAMPLER) on_sampler(*(cl_sampler*)arguments[i].value);
    if (type == POCL_ARG_TYPE_IMAGE) on_image(*(cl_mem*)arguments[i].value);
  }
}

// PoCL retains the memory that a command uses. That leaves out samplers, and images that only wrap a buffer.
void clb_retain_arguments(cl_kernel kernel, const struct pocl_argument* arguments) {
  for_each_object(kernel, arguments, POname(clRetainSampler), POname(clRetainMemObject));
}

void clb_release_arguments(cl_kernel kernel, const struct pocl_argument* arguments) {
  for_each_object(kernel, arguments, POname(clReleaseSampler), POname(clReleaseMemObject));
}
