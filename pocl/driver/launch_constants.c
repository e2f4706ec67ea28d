// Lists the properties of a launch's images and samplers that the compiler may treat as constants.
#include "common.h"
#include "pocl_hash.h"
#include "pocl_image_util.h"

enum { kConstantsPerImage = 7 };

static struct clbootstrap_launch_constant image_constant(unsigned argument, size_t offset, int value) {
  return (struct clbootstrap_launch_constant){argument, offset, sizeof(dev_image_t), value, 0};
}

// The code is specialised only for whether the image has this dimension, not for its size.
static struct clbootstrap_launch_constant extent_constant(unsigned argument, size_t offset, size_t extent) {
  return (struct clbootstrap_launch_constant){argument, offset, sizeof(dev_image_t), extent != 0,
                                              extent != 0};
}

static void add_image_constants(unsigned argument, cl_mem image,
                                struct clbootstrap_launch_constant constants[kConstantsPerImage]) {
  int channels = 0;
  int element_size = 0;
  pocl_get_image_information(image->image_channel_order, image->image_channel_data_type, &channels,
                             &element_size);
  constants[0] = image_constant(argument, offsetof(dev_image_t, _order), (int)image->image_channel_order);
  constants[1] =
      image_constant(argument, offsetof(dev_image_t, _data_type), (int)image->image_channel_data_type);
  constants[2] = image_constant(argument, offsetof(dev_image_t, _num_channels), channels);
  constants[3] = image_constant(argument, offsetof(dev_image_t, _elem_size), element_size);
  constants[4] = extent_constant(argument, offsetof(dev_image_t, _height), image->image_height);
  constants[5] = extent_constant(argument, offsetof(dev_image_t, _depth), image->image_depth);
  constants[6] = extent_constant(argument, offsetof(dev_image_t, _image_array_size), image->image_array_size);
}

unsigned clb_launch_constants_of(_cl_command_run* run, struct clbootstrap_launch_constant* constants) {
  if (run->arguments == NULL) return 0;
  unsigned count = 0;
  for (unsigned i = 0;
       i < run->kernel->meta->num_args && count + kConstantsPerImage <= CLB_MAX_LAUNCH_CONSTANTS; ++i) {
    const pocl_argument_type type = run->kernel->meta->arg_info[i].type;
    if (run->arguments[i].value == NULL) continue;
    if (type == POCL_ARG_TYPE_SAMPLER) {
      dev_sampler_t sampler;
      pocl_fill_dev_sampler_t(&sampler, &run->arguments[i]);
      constants[count++] = (struct clbootstrap_launch_constant){i, 0, 0, (int)sampler, 0};
    } else if (type == POCL_ARG_TYPE_IMAGE) {
      add_image_constants(i, *(cl_mem*)run->arguments[i].value, constants + count);
      count += kConstantsPerImage;
    }
  }
  return count;
}

void clb_name_launch_constants(_cl_command_run* run, char* name) {
  struct clbootstrap_launch_constant constants[CLB_MAX_LAUNCH_CONSTANTS];
  const unsigned count = clb_launch_constants_of(run, constants);
  *name = '\0';
  if (count == 0) return;
  SHA1_CTX hash;
  uint8_t digest[SHA1_DIGEST_SIZE];
  pocl_SHA1_Init(&hash);
  pocl_SHA1_Update(&hash, (uint8_t*)constants, count * sizeof *constants);
  pocl_SHA1_Final(&hash, digest);
  *name++ = '-';
  for (unsigned i = 0; i < SHA1_DIGEST_SIZE; ++i) name += sprintf(name, "%02x", digest[i]);
}
