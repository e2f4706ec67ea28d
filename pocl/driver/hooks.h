// All that our patches call. PoCL's pocl_cl.h includes this file, so that no patch needs an #include of its
// own.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../compiler/kernel_stack.h"
#include "../compiler/launch.h"
#include "buffer_memory.h"
#include "cache_folder.h"
#include "cache_limit.h"
#include "callbacks.h"
#include "worker_pool.h"

#ifdef __cplusplus
extern "C++" {
#include "../compiler/clang/preprocessing.hpp"
#include "../compiler/pipeline.hpp"
#include "kernel_library.hpp"
}
extern "C" {
#endif

struct pocl_argument;
struct pocl_device_ops;
struct pocl_kernel_metadata_s;

// command_buffer.c: one of its runs is over, so that it may be enqueued again.
void clb_command_buffer_ends(cl_command_buffer_khr buffer);

// cpu_driver.c: puts our functions in place of those that set up a CPU device and run its commands.
void clb_take_over_cpu_device(struct pocl_device_ops* ops);

// kernel_arguments.c: a launch keeps its samplers and images alive.
void clb_retain_arguments(cl_kernel kernel, const struct pocl_argument* arguments);
void clb_release_arguments(cl_kernel kernel, const struct pocl_argument* arguments);

// kernel_launch.c: writes to standard output, though a signal may interrupt that.
void clb_print(const char* text, size_t size);

// kernel_limits.c: a kernel's private memory limits the size of its work-groups.
void clb_record_private_need(struct pocl_kernel_metadata_s* kernel, cl_program program, uint64_t bytes,
                             uint64_t most_items);
// `local_size` is null if the program leaves it open.
bool clb_private_memory_fits(cl_kernel kernel, unsigned device_index, unsigned dimensions,
                             const size_t* local_size);

// launch_facts.c: the formats of a launch's images, and its samplers. There is room for those of eight
// images.
enum { CLB_MOST_FACTS = 56, CLB_FACTS_NAME_SIZE = 48 };
unsigned clb_facts_of(_cl_command_run* run, struct clbootstrap_fact* facts);
// For the name of the folder that holds the launch's code. Empty if there are no facts.
void clb_name_facts(_cl_command_run* run, char* name);

// system_memory.c: SVM commands on memory that OpenCL did not allocate. With a command buffer they are
// recorded, and wait for sync points; without, they are enqueued, and wait for events.
cl_int clb_record_system_copy(cl_command_buffer_khr buffer, cl_command_queue queue, void* to,
                              const void* from, size_t size, cl_uint waits, const cl_sync_point_khr* points,
                              cl_sync_point_khr* point);
cl_int clb_fill_system_memory(cl_command_buffer_khr buffer, cl_command_queue queue, void* start, size_t size,
                              const void* pattern, size_t pattern_size, cl_uint waits, const cl_event* events,
                              cl_event* event, const cl_sync_point_khr* points, cl_sync_point_khr* point);

#ifdef __cplusplus
}
#endif
