#pragma once

#include "cli/command.hpp"

namespace clb {

inline OptionSpec from_option(bool with_distro) {
  OptionSpec option{"--from",
                    "WHERE",
                    "Where it comes from (default: source). any is source if tested, else conda-forge",
                    {"source", "conda-forge", "any"}};
  if (with_distro) option.choices.emplace_back("distro");
  return option;
}

inline OptionSpec toolchain_option() {
  return {"--toolchain",
          "WHICH",
          "The host's compilers and LLVM, or pinned ones from conda-forge (default: auto)",
          {"auto", "host", "pinned"}};
}

}  // namespace clb
