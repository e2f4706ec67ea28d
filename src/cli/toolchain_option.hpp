#pragma once

#include "cli/command.hpp"

namespace clb {

inline OptionSpec toolchain_option() {
  return {"--toolchain",
          "WHICH",
          "The host's compilers and LLVM, or pinned ones from conda-forge (default: auto)",
          {"auto", "host", "pinned"}};
}

}  // namespace clb
