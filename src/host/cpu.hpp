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

// Every x86 extension that detect_cpu looks for.
Strings x86_feature_names();

// The best CPU name that the features allow; empty on an architecture that we have no table for.
std::string fallback_cpu_name(const Cpu& cpu);

}  // namespace clb
