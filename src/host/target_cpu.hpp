// Which CPU an LLVM is to generate code for.
#pragma once

#include "host/llvm.hpp"

namespace clb {

struct TargetCpu {
  std::string name;
  // What a machine must have to run the result.
  Strings features;
  // Why this is not the name that LLVM gives the host, if it is not.
  std::string fallback_reason;
};

TargetCpu native_target(const Llvm& llvm, const Cpu& host);
// Throws if this LLVM does not know the name.
TargetCpu named_target(const Llvm& llvm, const Cpu& host, const std::string& name);

}  // namespace clb
