#pragma once

#include <string>

#include "base/text.hpp"
#include "recipe/host_data.hpp"

namespace clb {

struct Cpu {
  Architecture architecture;
  std::string model;
  // The instruction-set extensions that a compiler may use. On x86, in the compilers' spelling.
  Strings features;
};

Cpu detect_cpu();

// Returns every x86 extension that detect_cpu looks for.
Strings x86_feature_names();

// Returns the best CPU name that the features allow, or an empty text on an architecture that we have no
// table for.
std::string fallback_cpu_name(const Cpu& cpu);

}  // namespace clb
