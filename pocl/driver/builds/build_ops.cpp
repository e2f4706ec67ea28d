// PoCL's headers choose the version of OpenCL's, so they come first.
#include "pocl_llvm_api.h"
// clang-format off
#include "build_ops.h"
// clang-format on

#include <mutex>

#include "../../sanitizer/runtime/sanitizer.h"
#include "../llvm_contexts.hpp"
#include "devices/common_driver.h"
#include "pocl_util.h"

namespace clb_builds {
namespace {

clb_driver::LlvmContexts contexts;

PoclLLVMContextData& llvm_data_of(cl_program program) {
  return *static_cast<PoclLLVMContextData*>(program->context->llvm_context_data);
}

int free_program(cl_device_id device, cl_program program, unsigned index) {
  pocl_driver_free_program(device, program, index);
  clb_remove_allocation(program->gvar_storage[index]);
  pocl_aligned_free(std::exchange(program->gvar_storage[index], nullptr));
  PoclLLVMContextData& data = llvm_data_of(program);
  const PoclCompilerMutexGuard guard(&data.Lock);
  contexts.release(&program->llvm_irs[index], program->binary_sizes[index], data.Context);
  return CL_SUCCESS;
}

// A build takes the compiler's lock several times, and must find the same context each time.
template <typename Build>
int in_one_context(cl_program program, unsigned index, Build build) {
  static pocl_lock_t one_build_at_a_time = PTHREAD_MUTEX_INITIALIZER;
  free_program(program->devices[index], program, index);
  const PoclCompilerMutexGuard building(&one_build_at_a_time);
  PoclLLVMContextData& data = llvm_data_of(program);
  {
    const PoclCompilerMutexGuard guard(&data.Lock);
    if (contexts.is_time_to_renew()) {
      for (const auto& [device, library] : std::exchange(*data.kernelLibraryMap, {})) delete library;
      data.Context = contexts.renew(data.Context);
    }
    contexts.hold(&program->llvm_irs[index], data.Context);
  }
  return build();
}

int build_source(cl_program program, cl_uint index, cl_uint header_count, const cl_program* headers,
                 const char** header_names, int links) {
  return in_one_context(program, index, [&] {
    return pocl_driver_build_source(program, index, header_count, headers, header_names, links);
  });
}

int build_binary(cl_program program, cl_uint index, int links, int is_spir) {
  return in_one_context(program, index,
                        [&] { return pocl_driver_build_binary(program, index, links, is_spir); });
}

// Links from the parts' bitcode, because their modules may belong to other LLVM contexts.
int link_program(cl_program program, cl_uint index, cl_uint count, const cl_program* parts,
                 int makes_library) {
  std::vector<unsigned char*> binaries;
  std::vector<size_t> sizes;
  for (cl_program part : llvm::ArrayRef(parts, count)) {
    const size_t at =
        std::find(part->devices, part->devices + part->num_devices, program->devices[index]) - part->devices;
    if (at == part->num_devices || part->binaries[at] == nullptr) return CL_LINK_PROGRAM_FAILURE;
    binaries.push_back(part->binaries[at]);
    sizes.push_back(part->binary_sizes[at]);
  }
  return in_one_context(program, index, [&] {
    return pocl_llvm_link_program(program, index, count, binaries.data(), sizes.data(), nullptr,
                                  !makes_library, CL_TRUE);
  });
}

int refuse(cl_program program, cl_uint index, const std::string& reason) {
  char*& log = program->build_log[index];
  const std::string text = (log != nullptr ? log : "") + ("error: " + reason) + "\n";
  std::free(std::exchange(log, strdup(text.c_str())));
  return CL_BUILD_PROGRAM_FAILURE;
}

int check_kernels(cl_program program, cl_uint index) {
  const PoclCompilerMutexGuard guard(&llvm_data_of(program).Lock);
  auto* module = static_cast<llvm::Module*>(program->llvm_irs[index]);
  if (const llvm::Function* kernel =
          module != nullptr ? clbootstrap::kernel_too_large_to_inline(*module) : nullptr)
    return refuse(program, index,
                  "kernel '" + kernel->getName().str() +
                      "' is too large: its calls would be inlined to more than " +
                      std::to_string(clbootstrap::kMaxInlinedInstructions) + " instructions");
  const bool wants_uniform =
      llvm::StringRef(program->compiler_options).contains("-cl-uniform-work-group-size");
  for (pocl_kernel_metadata_t& kernel : llvm::MutableArrayRef(program->kernel_meta, program->num_kernels)) {
    const llvm::Function* function = module != nullptr ? module->getFunction(kernel.name) : nullptr;
    if (function == nullptr) continue;
    kernel.traits = clbootstrap::traits_of(*function);
    kernel.traits.takes_non_uniform_groups &= !wants_uniform;
    const unsigned size = kernel.traits.required_sub_group_size;
    if (size > CLBOOTSTRAP_LARGEST_SUB_GROUP || (size & (size - 1)) != 0)
      return refuse(program, index,
                    "kernel '" + std::string(kernel.name) + "' requires sub-groups of " +
                        std::to_string(size) + ", but the device has only powers of two up to " +
                        std::to_string(CLBOOTSTRAP_LARGEST_SUB_GROUP));
  }
  return CL_SUCCESS;
}

}  // namespace
}  // namespace clb_builds

void clb_set_build_ops(pocl_device_ops* ops) {
  ops->build_source = clb_builds::build_source;
  ops->build_binary = clb_builds::build_binary;
  ops->link_program = clb_builds::link_program;
  ops->post_build_program = clb_builds::check_kernels;
  ops->free_program = clb_builds::free_program;
}
