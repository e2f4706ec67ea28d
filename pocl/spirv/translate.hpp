// Turns a SPIR-V module into the bitcode that Clang and finish_program() make of OpenCL C.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "child_process.hpp"

namespace llvm {
class Module;
}

namespace clb_spirv {

struct Settings {
  std::map<uint32_t, uint64_t> spec_constants;
  // LLVM's name for the CPU, or empty.
  std::string cpu;
  // No other module will be linked to it.
  bool is_whole_program = false;
  bool optimise = true;
  bool debug_information = false;
};

// The output is verified, and not yet linked with `library`, the device's builtins. No other thread may use
// the library's LLVM context meanwhile.
ChildResult translate(std::string_view module, const llvm::Module& library, const Settings& settings);

}  // namespace clb_spirv
