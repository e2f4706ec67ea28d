// PoCL's headers choose the version of OpenCL's, so they come first.
#include "pocl_llvm_api.h"
// clang-format off
#include "hooks.h"
// clang-format on

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/MemoryBuffer.h>

#include <cstdlib>
#include <cstring>

#include "outline.hpp"
#include "translate.hpp"

// This is defined in pocl_llvm_build.cc.
llvm::Module* getKernelLibrary(cl_device_id device, PoclLLVMContextData* llvm_data);

namespace clb_spirv {
namespace {

#ifdef CLBOOTSTRAP_SPIRV
constexpr bool kHasTranslator = true;
#else
constexpr bool kHasTranslator = false;
#endif

// PoCL frees all that a program holds with free().
template <class Element>
bool allocate(Element*& array, size_t count) {
  array = static_cast<Element*>(std::calloc(count + 1, sizeof(Element)));
  return array != nullptr;
}

Settings settings_of(cl_program program, cl_device_id device) {
  Settings settings;
  settings.is_whole_program = program->binary_type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  for (size_t at = 0; at < program->num_spec_consts; ++at)
    if (program->spec_const_is_set[at] != 0)
      settings.spec_constants[program->spec_const_ids[at]] = program->spec_const_values[at];
  settings.debug_information = clbootstrap_has_tool();
  if (device->llvm_cpu != nullptr) settings.cpu = device->llvm_cpu;
  for (const llvm::StringRef option : llvm::split(llvm::StringRef(program->compiler_options), ' ')) {
    if (option == "-cl-opt-disable") settings.optimise = false;
    if (option == "-g") settings.debug_information = true;
  }
  return settings;
}

ChildResult compile(cl_program program, cl_device_id device) {
  const std::string_view module(program->program_il, program->program_il_size);
  const Outline outline = outline_of(module);
  if (!outline.problem.empty()) return {std::nullopt, outline.problem};
  if (!outline.has_kernels && program->binary_type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
    return {std::nullopt, "it has no kernel; clCompileProgram takes a module that is only to be linked"};
  if constexpr (kHasTranslator) {
    auto* llvm_data = static_cast<PoclLLVMContextData*>(program->context->llvm_context_data);
    const PoclCompilerMutexGuard guard(&llvm_data->Lock);
    const llvm::Module* library = getKernelLibrary(device, llvm_data);
    if (library == nullptr) return {std::nullopt, "the device's library of builtins cannot be read"};
    return translate(module, *library, settings_of(program, device));
  }
  return {std::nullopt, "this build has no translator"};
}

}  // namespace
}  // namespace clb_spirv

using namespace clb_spirv;

void clb_spirv_describe_device(cl_device_id device) {
  if (!kHasTranslator || device->address_bits != 64 || device->endian_little == CL_FALSE) return;
  // A device keeps its strings for as long as the process lives.
  device->extensions = (new std::string(std::string(device->extensions) + " cl_khr_il_program"))->c_str();
  static_assert(kNewestMinorVersion == 4);
  device->supported_spir_v_versions = "SPIR-V_1.4 SPIR-V_1.3 SPIR-V_1.2 SPIR-V_1.1 SPIR-V_1.0";
}

cl_bool clb_spirv_has_header(const void* module, size_t bytes) {
  return has_spirv_header({static_cast<const char*>(module), bytes}) ? CL_TRUE : CL_FALSE;
}

cl_int clb_spirv_keep_module(cl_program program, const void* module, size_t bytes) {
  const std::vector<SpecConstant> constants =
      outline_of({static_cast<const char*>(module), bytes}).spec_constants;
  const size_t count = constants.size();
  if (!allocate(program->program_il, bytes) || !allocate(program->spec_const_ids, count) ||
      !allocate(program->spec_const_sizes, count) || !allocate(program->spec_const_values, count) ||
      !allocate(program->spec_const_is_set, count))
    return CL_OUT_OF_HOST_MEMORY;
  std::memcpy(program->program_il, module, bytes);
  program->program_il_size = bytes;
  for (size_t at = 0; at < count; ++at) {
    program->spec_const_ids[at] = constants[at].id;
    program->spec_const_sizes[at] = constants[at].bytes;
  }
  program->num_spec_consts = count;
  return CL_SUCCESS;
}

cl_bool clb_spirv_is_cached(const char* path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  llvm::LLVMContext context;
  return file && llvm::expectedToOptional(llvm::parseBitcodeFile(**file, context)) ? CL_TRUE : CL_FALSE;
}

cl_int clb_spirv_compile(cl_program program, cl_uint device_index) {
  const ChildResult result = compile(program, program->devices[device_index]);
  if (!result.output) {
    const std::string log =
        "error: cannot build the SPIR-V module: " + llvm::StringRef(result.log).trim().str() + "\n";
    std::free(program->build_log[device_index]);
    program->build_log[device_index] = strdup(log.c_str());
    return CL_BUILD_PROGRAM_FAILURE;
  }
  unsigned char* binary = nullptr;
  if (!allocate(binary, result.output->size())) return CL_OUT_OF_HOST_MEMORY;
  // NOLINTNEXTLINE(bugprone-not-null-terminated-result): bitcode is not a C string
  std::memcpy(binary, result.output->data(), result.output->size());
  std::free(program->binaries[device_index]);
  program->binaries[device_index] = binary;
  program->binary_sizes[device_index] = result.output->size();
  return CL_SUCCESS;
}
