#include "translate.hpp"

#include <LLVMSPIRVLib.h>
#include <SPIRVDebug.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/ErrorHandling.h>
#include <unistd.h>

#include <iostream>
#include <sstream>

#include "compiler/pipeline.hpp"
#include "lowering.hpp"

namespace clb_spirv {
using namespace llvm;

namespace {

// The limits are far above what any valid module of this size needs.
ChildLimits limits_for(std::string_view module) {
  const auto kibibytes = static_cast<long>(module.size() / 1024);
  return {10 + kibibytes / 4, 1024 + kibibytes};
}

// The program may have sent std::cerr into code of its own, such as Python's.
class StandardError : public std::streambuf {
  int overflow(int letter) override {
    const char byte = static_cast<char>(letter);
    return write(STDERR_FILENO, &byte, 1) == 1 ? letter : traits_type::eof();
  }
};

// Both the translator and LLVM would otherwise call exit().
void install_error_handlers() {
  std::cerr.tie(nullptr);
  std::cerr.rdbuf(new StandardError);
  SPIRV::SPIRVDbgError = SPIRV::SPIRVDbgErrorHandlingKinds::Abort;
  SPIRV::SPIRVDbgErrorMsgIncludesSourceInfo = false;
  remove_fatal_error_handler();
  install_fatal_error_handler([](void*, const char* reason, bool) { refuse(reason); });
}

SPIRV::TranslatorOpts options_for(const Settings& settings) {
  using Id = SPIRV::ExtensionID;
  SPIRV::TranslatorOpts options;
  for (const Id extension :
       {Id::SPV_EXT_relaxed_printf_string_address_space, Id::SPV_EXT_shader_atomic_float_add,
        Id::SPV_EXT_shader_atomic_float_min_max, Id::SPV_INTEL_arbitrary_precision_integers,
        Id::SPV_INTEL_fp_fast_math_mode, Id::SPV_INTEL_memory_access_aliasing, Id::SPV_INTEL_optnone,
        Id::SPV_INTEL_subgroups, Id::SPV_INTEL_unstructured_loop_controls, Id::SPV_KHR_expect_assume,
        Id::SPV_KHR_linkonce_odr, Id::SPV_KHR_no_integer_wrap_decoration, Id::SPV_KHR_non_semantic_info})
    options.setAllowedToUseExtension(extension);
  options.setDesiredBIsRepresentation(SPIRV::BIsRepresentation::OpenCL20);
  options.enableGenArgNameMD();
  for (const auto& [id, value] : settings.spec_constants) options.setSpecConst(id, value);
  return options;
}

void verify(Module& program, const std::string& failure) {
  std::string details;
  raw_string_ostream stream(details);
  bool debug_information_is_broken = false;
  if (verifyModule(program, &stream, &debug_information_is_broken)) refuse(failure + "\n" + details);
  if (debug_information_is_broken) StripDebugInfo(program);
}

std::string bitcode_of(std::string_view module, const Module& library, const Settings& settings) {
  install_error_handlers();
  std::istringstream input{std::string(module)};
  // Never freed: the child ends next.
  Module* program = nullptr;
  std::string problem;
  if (!readSpirv(library.getContext(), options_for(settings), input, program, problem)) refuse(problem);
  if (!settings.debug_information) StripDebugInfo(*program);
  verify(*program, "its code is not valid");

  check_kernels(*program);
  prepare_functions(*program, settings);
  prepare_variables(*program, settings);
  merge_address_spaces(*program);
  program->setTargetTriple(library.getTargetTriple());
  program->setDataLayout(library.getDataLayout());
  bind_builtins(*program, library);
  verify(*program, "its code is not valid for this CPU");
  clbootstrap::finish_program(*program, settings.optimise);
  verify(*program, "its code is not valid once optimised");

  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(*program, stream);
  return bitcode;
}

}  // namespace

ChildResult translate(std::string_view module, const Module& library, const Settings& settings) {
  return run_in_child([&] { return bitcode_of(module, library, settings); }, limits_for(module));
}

}  // namespace clb_spirv
