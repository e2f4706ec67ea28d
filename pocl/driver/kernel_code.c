#include "kernel_code.h"

#include "../compiler/switches.h"
#include "common.h"
#include "common_driver.h"
#include "kernel_loader.h"
#include "pocl_builtin_kernels.h"
#include "pocl_file_util.h"
#include "pocl_llvm.h"
#include "pocl_runtime_config.h"

static bool specialises;

// Everything that a kernel's code is specialised for. Only the used part of `constants` belongs to the key.
typedef struct {
  pocl_kernel_hash_t kernel;
  bool specialised, has_offset, has_large_grid;
  size_t local_size[3];
  struct clbootstrap_launch_constant constants[CLB_MAX_LAUNCH_CONSTANTS];
} code_key;

// Returns the key's size.
static size_t make_key(_cl_command_node* node, bool specialised, code_key* key) {
  _cl_command_run* run = &node->command.run;
  memset(key, 0, offsetof(code_key, constants));
  memcpy(key->kernel, run->hash, sizeof key->kernel);
  if (!specialised) return offsetof(code_key, constants);
  key->specialised = true;
  key->has_offset = (run->pc.global_offset[0] | run->pc.global_offset[1] | run->pc.global_offset[2]) != 0;
  key->has_large_grid = run->force_large_grid_wg_func ||
                        pocl_cmd_max_grid_dim_width(run) >= node->device->grid_width_specialization_limit;
  memcpy(key->local_size, run->pc.local_size, sizeof key->local_size);
  return offsetof(code_key, constants) +
         clb_launch_constants_of(run, key->constants) * sizeof *key->constants;
}

static const clb_kernel* load_through_cache(_cl_command_node* node, const code_key* key, size_t key_size) {
  char path[POCL_MAX_PATHNAME_LENGTH];
  if (pocl_check_kernel_disk_cache(path, node, key->specialised) != CL_SUCCESS) return NULL;
  const clb_kernel* code = clb_add_kernel(key, key_size, path, node->command.run.kernel->name);
  // A crash or a full disk may have cut the cached file short.
  if (code == NULL) pocl_remove(path);
  return code;
}

static const clb_kernel* compile_in_memory(_cl_command_node* node, const code_key* key, size_t key_size) {
  cl_kernel kernel = node->command.run.kernel;
  void* module = NULL;
  char* object = NULL;
  uint64_t size = 0;
  if (kernel->program->llvm_irs[node->program_device_i] == NULL ||
      pocl_llvm_generate_workgroup_function_nowrite(node->program_device_i, node->device, kernel, node,
                                                    &module, key->specialised) != 0)
    return NULL;
  const int failure =
      pocl_llvm_codegen(node->device, kernel->program, "", module, CL_FALSE, CL_TRUE, &object, &size);
  pocl_destroy_llvm_module(module, kernel->context);
  const clb_kernel* code =
      failure == 0 ? clb_add_kernel_from_memory(key, key_size, object, size, kernel->name) : NULL;
  free(object);
  return code;
}

static const clb_kernel* load(_cl_command_node* node, const code_key* key, size_t key_size) {
  const clb_kernel* code = load_through_cache(node, key, key_size);
  if (code == NULL) code = load_through_cache(node, key, key_size);
  // The cache's disk is full, or the cache is being deleted.
  if (code == NULL) code = compile_in_memory(node, key, key_size);
  clb_cache_update((const char*)node->command.run.kernel->program->build_hash[node->program_device_i]);
  return code;
}

static const clb_kernel* find_or_load(_cl_command_node* node, bool specialised) {
  code_key key;
  const size_t key_size = make_key(node, specialised, &key);
  const clb_kernel* code = clb_find_kernel(&key, key_size);
  if (code != NULL) return code;
  char* name = NULL;
  pocl_sanitize_builtin_kernel_name(node->command.run.kernel, &name);
  code = load(node, &key, key_size);
  pocl_restore_builtin_kernel_name(node->command.run.kernel, name);
  return code;
}

const clb_kernel* clb_code_for(_cl_command_node* node) {
  return find_or_load(node, specialises);
}

const clb_kernel* clb_code_for_any_size(_cl_command_node* node) {
  return find_or_load(node, false);
}

// The caller may run the code right after the release, because the most recently used kernel is unloaded
// last.
static int compile_kernel(_cl_command_node* node, cl_kernel kernel, cl_device_id device, int specialised) {
  const clb_kernel* code = find_or_load(node, specialised && specialises);
  if (code == NULL) return CL_COMPILE_PROGRAM_FAILURE;
  node->command.run.wg = code->launcher;
  clb_release_kernel(code);
  return CL_SUCCESS;
}

static int finalize_binary(cl_device_id device, const char* loadable, const char* object) {
  return clb_link_kernel(object, loadable) ? 0 : -1;
}

// CLBlast, OpenCV and hashcat ask for binaries, for their own caches. PoCL would then compile every kernel
// for any work-group size, and never run that code: the binary holds the bitcode, and each launch compiles
// for its own size.
static int build_poclbinary(cl_program program, cl_uint index) {
  if (!pocl_is_option_set("POCL_BINARY_SPECIALIZE_WG")) return CL_SUCCESS;
  const bool had_variables = program->gvar_storage[index] != NULL;
  const int status = pocl_driver_build_poclbinary(program, index);
  // It allocates the program's variables, which would keep the first launch from initialising them.
  if (!had_variables) POCL_MEM_FREE(program->gvar_storage[index]);
  return status;
}

// The hash goes into the kernel cache's key and into each program binary. A binary from another build is
// therefore refused, and so cannot bring back that build's compiler bugs.
static char* build_hash(cl_device_id device) {
  char* upstream = pocl_cpu_build_hash(device);
  const char* key = clbootstrap_compiler_key();
  char* hash = malloc(strlen(upstream) + strlen(key) + 2);
  sprintf(hash, "%s-%s", upstream, key);
  free(upstream);
  return hash;
}

void clb_set_code_ops(struct pocl_device_ops* ops) {
  // This initialises PoCL's lock around code generation.
  pocl_init_dlhandle_cache();
  specialises = pocl_get_bool_option("POCL_WORK_GROUP_SPECIALIZATION", 1);
  ops->compile_kernel = compile_kernel;
  ops->finalize_binary = finalize_binary;
  ops->build_poclbinary = build_poclbinary;
  ops->build_hash = build_hash;
}
