// What a kernel's code may take for constant, of the images and samplers that it is launched with.
#include "common.h"
#include "pocl_hash.h"
#include "pocl_image_util.h"

enum { kFactsPerImage = 7 };

static struct clbootstrap_fact image_fact(unsigned argument, size_t offset, int value) {
  return (struct clbootstrap_fact){argument, offset, sizeof(dev_image_t), value, 0};
}

// Only whether an image has that dimension matters.
static struct clbootstrap_fact extent_fact(unsigned argument, size_t offset, size_t extent) {
  return (struct clbootstrap_fact){argument, offset, sizeof(dev_image_t), extent != 0, extent != 0};
}

static void add_image_facts(unsigned argument, cl_mem image, struct clbootstrap_fact facts[kFactsPerImage]) {
  int channels = 0;
  int element_size = 0;
  pocl_get_image_information(image->image_channel_order, image->image_channel_data_type, &channels,
                             &element_size);
  facts[0] = image_fact(argument, offsetof(dev_image_t, _order), image->image_channel_order);
  facts[1] = image_fact(argument, offsetof(dev_image_t, _data_type), image->image_channel_data_type);
  facts[2] = image_fact(argument, offsetof(dev_image_t, _num_channels), channels);
  facts[3] = image_fact(argument, offsetof(dev_image_t, _elem_size), element_size);
  facts[4] = extent_fact(argument, offsetof(dev_image_t, _height), image->image_height);
  facts[5] = extent_fact(argument, offsetof(dev_image_t, _depth), image->image_depth);
  facts[6] = extent_fact(argument, offsetof(dev_image_t, _image_array_size), image->image_array_size);
}

unsigned clb_facts_of(_cl_command_run* run, struct clbootstrap_fact* facts) {
  if (run->arguments == NULL) return 0;
  unsigned count = 0;
  for (unsigned i = 0; i < run->kernel->meta->num_args && count + kFactsPerImage <= CLB_MOST_FACTS; ++i) {
    const pocl_argument_type type = run->kernel->meta->arg_info[i].type;
    if (run->arguments[i].value == NULL) continue;
    if (type == POCL_ARG_TYPE_SAMPLER) {
      dev_sampler_t sampler;
      pocl_fill_dev_sampler_t(&sampler, &run->arguments[i]);
      facts[count++] = (struct clbootstrap_fact){i, 0, 0, sampler, 0};
    } else if (type == POCL_ARG_TYPE_IMAGE) {
      add_image_facts(i, *(cl_mem*)run->arguments[i].value, facts + count);
      count += kFactsPerImage;
    }
  }
  return count;
}

void clb_name_facts(_cl_command_run* run, char* name) {
  struct clbootstrap_fact facts[CLB_MOST_FACTS];
  const unsigned count = clb_facts_of(run, facts);
  *name = '\0';
  if (count == 0) return;
  SHA1_CTX hash;
  uint8_t digest[SHA1_DIGEST_SIZE];
  pocl_SHA1_Init(&hash);
  pocl_SHA1_Update(&hash, (uint8_t*)facts, count * sizeof *facts);
  pocl_SHA1_Final(&hash, digest);
  *name++ = '-';
  for (unsigned i = 0; i < SHA1_DIGEST_SIZE; ++i) name += sprintf(name, "%02x", digest[i]);
}
