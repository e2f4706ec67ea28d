// Declares everything that our patches call. PoCL's pocl_cl.h includes this file, so that no patch needs an
// #include of its own.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../compiler/kernel_stack.h"
#include "../compiler/launch.h"
#include "../compiler/tools.h"
#include "buffer_memory.h"
#include "cache_folder.h"
#include "cache_limit.h"
#include "callbacks.h"
#include "event_graph.h"
#include "worker_pool.h"

#ifdef __cplusplus
extern "C++" {
#include "../compiler/clang/preprocessing.hpp"
#include "../compiler/clang/sources.hpp"
#include "../compiler/pipeline.hpp"
#include "kernel_library.hpp"
}
extern "C" {
#endif

struct pocl_argument;
struct pocl_argument_info;
struct pocl_device_ops;
struct pocl_kernel_metadata_s;

// blocking_calls.c: waits for the command, and returns the status of the blocking call.
cl_int clb_wait_for_call(cl_event event, bool release);

// checked_commands.c: under the sanitizer, a buffer that is released after clSetKernelArg becomes a null
// argument. clb_remember_buffer returns the argument's `buffer_id`.
uint64_t clb_remember_buffer(cl_mem buffer);
void clb_forget_buffer(cl_mem buffer);
void clb_drop_released_buffers(cl_kernel kernel, struct pocl_argument* arguments);

// command_buffer.c: marks one run of the buffer as finished, so that it may be enqueued again.
void clb_command_buffer_ends(cl_command_buffer_khr buffer);

// cpu_driver.c: installs our functions for setting up a CPU device and running its commands.
void clb_set_cpu_device_ops(struct pocl_device_ops* ops);

// device_description.c
bool clb_is_device_type(cl_device_type type);

// image_formats.c: converts clEnqueueFillImage's colour to the bytes of one pixel.
void clb_encode_pixel(cl_mem image, cl_uint4 colour, void* pixel);

// kernel_arguments.c: returns clSetKernelArg's error code for a buffer, an image or a sampler.
cl_int clb_check_argument(const struct pocl_argument_info* about, size_t size, const void* value);
// A launch keeps its samplers and images alive.
void clb_retain_arguments(cl_kernel kernel, const struct pocl_argument* arguments);
void clb_release_arguments(cl_kernel kernel, const struct pocl_argument* arguments);

// kernel_output.c: writes a kernel's printf output to standard output, and retries if a signal interrupts
// that.
void clb_print(const char* text, size_t size);

// kernel_limits.c: a kernel's private memory limits the size of its work-groups.
void clb_record_private_need(struct pocl_kernel_metadata_s* kernel, cl_program program, uint64_t bytes,
                             uint64_t most_items);
// `local_size` is null if the program leaves it open.
bool clb_private_memory_fits(cl_kernel kernel, unsigned device_index, unsigned dimensions,
                             const size_t* local_size);
bool clb_local_memory_fits(cl_kernel kernel, cl_device_id device, const struct pocl_argument* arguments);

// launch_constants.c: lists the image formats and samplers that a launch's code is specialised for, and
// returns their count. There is room for eight images.
enum { CLB_MAX_LAUNCH_CONSTANTS = 56, CLB_CONSTANTS_NAME_SIZE = 48 };
unsigned clb_launch_constants_of(_cl_command_run* run, struct clbootstrap_launch_constant* constants);
// Writes a hash of them, for the name of the cache folder that holds the code. It is empty if there are none.
void clb_name_launch_constants(_cl_command_run* run, char* name);

// program_devices.c
cl_uint clb_distinct_devices(const cl_device_id* devices, cl_uint count, cl_device_id* distinct);
void clb_name_devices(cl_program program, const cl_device_id* devices, cl_uint count, cl_int* binary_status);
bool clb_is_query_by_device(cl_program_info name);
cl_int clb_query_by_device(cl_program program, cl_program_info name, size_t room, void* answer, size_t* size);

// program_binary.c: the functions that write return the end of what they wrote.
unsigned char* clb_store_bitcode(cl_program program, unsigned device_index, unsigned char* place);
void clb_load_bitcode(cl_program program, unsigned device_index, const unsigned char* place);
unsigned char* clb_append_digest(const unsigned char* start, unsigned char* end);
bool clb_is_intact_binary(const unsigned char* binary, size_t size);

// rectangles.c: the origins and the region are in bytes, rows and slices.
bool clb_rectangles_overlap(const size_t* first, const size_t* second, const size_t* region, size_t row_pitch,
                            size_t slice_pitch);

// system_memory.c: SVM commands on memory that OpenCL did not allocate. With a command buffer they are
// recorded, and wait for sync points. Without one they are enqueued, and wait for events.
cl_int clb_record_system_copy(cl_command_buffer_khr buffer, cl_command_queue queue, void* to,
                              const void* from, size_t size, cl_uint waits, const cl_sync_point_khr* points,
                              cl_sync_point_khr* point);
cl_int clb_fill_system_memory(cl_command_buffer_khr buffer, cl_command_queue queue, void* start, size_t size,
                              const void* pattern, size_t pattern_size, cl_uint waits, const cl_event* events,
                              cl_event* event, const cl_sync_point_khr* points, cl_sync_point_khr* point);
// Mapping or unmapping such memory does nothing, but must still be a command with an event.
cl_int clb_map_system_memory(cl_command_queue queue, cl_command_type type, cl_uint waits,
                             const cl_event* events, cl_event* event);

#ifdef __cplusplus
}
#endif
