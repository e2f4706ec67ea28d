// PoCL retains the memory that a command uses. That leaves out samplers, and images that only wrap a buffer.
#include "pocl_cl.h"

static void for_each_object(cl_kernel kernel, const struct pocl_argument* arguments,
                            cl_int (*on_sampler)(cl_sampler), cl_int (*on_image)(cl_mem)) {
  for (unsigned i = 0; i < kernel->meta->num_args; ++i) {
    const pocl_argument_type type = kernel->meta->arg_info[i].type;
    if (arguments[i].value == NULL) continue;
    if (type == POCL_ARG_TYPE_SAMPLER) on_sampler(*(cl_sampler*)arguments[i].value);
    if (type == POCL_ARG_TYPE_IMAGE) on_image(*(cl_mem*)arguments[i].value);
  }
}

void clb_retain_arguments(cl_kernel kernel, const struct pocl_argument* arguments) {
  for_each_object(kernel, arguments, POname(clRetainSampler), POname(clRetainMemObject));
}

void clb_release_arguments(cl_kernel kernel, const struct pocl_argument* arguments) {
  for_each_object(kernel, arguments, POname(clReleaseSampler), POname(clReleaseMemObject));
}
