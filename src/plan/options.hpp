#pragma once

#include "host/llvm.hpp"
#include "recipe/recipe.hpp"

namespace clb {

// The options of `install`. An empty text means that the option was not given.
struct InstallOptions {
  // source or distro
  std::string from;
  // auto, host or pinned
  std::string toolchain;
  std::optional<int> llvm_major;
  // From --llvm-config.
  std::optional<Llvm> named_llvm;
  // static or shared
  std::string link;
  // portable, native or LLVM's name for a CPU.
  std::string cpu = "portable";
  // disable, remove, keep or fail
  std::string conflict;
  bool vanilla = false;
  bool rebuild = false;
  Variables defines;
  // With --user: CC, CXX and CMAKE_PREFIX_PATH, where set.
  Variables compilers;
};

}  // namespace clb
