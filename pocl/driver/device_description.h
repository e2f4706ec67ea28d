// The answers to the CPU device's queries, where they differ from upstream's.
#pragma once

#include "pocl_cl.h"

void clb_describe_device(cl_device_id device);
void clb_offer_image_formats(cl_device_id device);
void clb_set_sub_group_ops(struct pocl_device_ops* ops);
