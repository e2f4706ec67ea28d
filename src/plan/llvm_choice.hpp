// Matching releases with LLVMs.
#pragma once

#include "base/error.hpp"
#include "plan/facts.hpp"
#include "plan/options.hpp"

namespace clb {

struct LlvmChoice {
  int major_version = 0;
  // It is unset if its packages are yet to be installed.
  std::optional<Llvm> installed;
  bool static_link = false;
};

// Returns the range's major versions: the preferred one first, then from the highest down.
std::vector<int> by_preference(const LlvmRange& range);

// Returns a release's major versions in that order, or only the one that --llvm names.
std::vector<int> allowed_llvms(const Release& release, const InstallOptions& options);

// Returns the distribution's packages for one LLVM.
Strings llvm_packages(const HostFacts& facts, int llvm_major);
// Returns those of `majors` whose packages are all on offer.
std::vector<int> installable_llvms(const HostFacts& facts, const std::vector<int>& majors);

// Returns a command such as "clbootstrap install pocl@7.1 --llvm 19".
std::string install_command_for(const Recipe& recipe, const Release& release, const Llvm& llvm);

// Throws if the options name an LLVM outside the release's range. Asks no package manager, so it is quick.
void refuse_llvm_mismatch(const Recipe& recipe, const Release& release, const InstallOptions& options,
                          const HostFacts& facts);

// Returns nothing if no LLVM fits. Throws if the options name one that cannot serve.
std::optional<LlvmChoice> choose_llvm(const Release& release, const InstallOptions& options,
                                      const HostFacts& facts);

// Returns the error that says why none of the releases can be built here, and what can.
Error no_llvm_fits(const Recipe& recipe, const Release& release, const InstallOptions& options,
                   const HostFacts& facts);

}  // namespace clb
