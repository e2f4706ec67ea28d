// Finding LLVMs, and judging each by its files rather than by what a package manager says.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/version.hpp"
#include "host/cpu.hpp"

namespace clb {

namespace fs = std::filesystem;

struct Llvm {
  fs::path config;
  Version version;
  fs::path bin_folder;
  fs::path lib_folder;
  fs::path include_folder;
  // What keeps a runtime from being built with it, such as "no Clang headers".
  Strings defects;
  // Whether both LLVM's and Clang's libraries exist in that form.
  bool has_static = false;
  bool has_shared = false;
  // Whether it lies where the distribution's packages put theirs.
  bool packaged = false;

  int major_version() const { return version.first(); }
  bool complete() const { return defects.empty(); }
};

// Throws if `config` is not a working llvm-config.
Llvm inspect_llvm(const fs::path& config, const Architecture& architecture);
// Searches PATH, CMAKE_PREFIX_PATH and the distributions' versioned folders.
std::vector<Llvm> find_llvms(const Architecture& architecture);

}  // namespace clb
