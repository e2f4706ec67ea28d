// What can be learnt of a SPIR-V module without translating it. This is the only code that reads the module
// in the program's own process, so it is safe on any bytes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clb_spirv {

constexpr unsigned kNewestMinorVersion = 4;

struct SpecConstant {
  uint32_t id;
  uint32_t bytes;
};

struct Outline {
  std::vector<SpecConstant> spec_constants;
  bool has_kernels = false;
  // Why the module cannot be built, or empty.
  std::string problem;
};

bool has_spirv_header(std::string_view module);

Outline outline_of(std::string_view module);

}  // namespace clb_spirv
