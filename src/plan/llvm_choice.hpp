// Matching releases with LLVMs.
#pragma once

#include "base/error.hpp"
#include "plan/facts.hpp"
#include "plan/options.hpp"

namespace clb {

struct LlvmChoice {
  int major_version = 0;
  // Nothing if its packages are yet to be installed.
  std::optional<Llvm> installed;
  bool static_link = false;
};

// The range's majors: the preferred one, then from the highest down.
std::vector<int> by_preference(const LlvmRange& range);

// The same for a release, or only the one that --llvm names.
std::vector<int> allowed_llvms(const Release& release, const InstallOptions& options);

// The distribution's packages for one LLVM.
Strings llvm_packages(const HostFacts& facts, int llvm_major);
// Those of `majors` whose packages are all on offer.
std::vector<int> installable_llvms(const HostFacts& facts, const std::vector<int>& majors);

// "LLVM 19 is installed: clbootstrap install pocl@7.1 --llvm 19"
std::string install_command_for(const Recipe& recipe, const Release& release, const Llvm& llvm);

// Throws if the options name an LLVM outside the release's range. Asks no package manager, so it is quick.
void refuse_llvm_mismatch(const Recipe& recipe, const Release& release, const InstallOptions& options,
                          const HostFacts& facts);

// Nothing if no LLVM fits. Throws if the options name one that cannot serve.
std::optional<LlvmChoice> choose_llvm(const Release& release, const InstallOptions& options,
                                      const HostFacts& facts);

// Why none of the releases can be built here, and what can.
Error no_llvm_fits(const Recipe& recipe, const Release& release, const InstallOptions& options,
                   const HostFacts& facts);

}  // namespace clb
