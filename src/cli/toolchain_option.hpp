#pragma once

#include "cli/command.hpp"
#include "plan/origin.hpp"

namespace clb {

// `fetch` passes false: it cannot download what only the package manager brings.
inline OptionSpec from_option(bool with_packaged) {
  OptionSpec option{"--from", "WHERE",
                    "Where it comes from (default: source). any is source if tested, else conda-forge"};
  Strings packaged;
  for (const Origin* origin : all_origins())
    (origin->traits.uses_store ? option.choices : packaged).push_back(origin->traits.name);
  option.choices.emplace_back("any");
  if (with_packaged) append_new(option.choices, packaged);
  return option;
}

inline OptionSpec toolchain_option() {
  return {"--toolchain", "WHICH",
          "The host's compilers and LLVM, or pinned ones from conda-forge (default: auto)",
          choices_of<ToolchainMode>()};
}

}  // namespace clb
