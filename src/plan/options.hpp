#pragma once

#include "host/llvm.hpp"
#include "recipe/catalog.hpp"

namespace clb {

// The options of `install`. An empty text means that the option was not given.
struct InstallOptions {
  // source, conda-forge or distro; or any, for a tested release from source and else conda-forge's build.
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

  // The major version that --llvm or --llvm-config names.
  std::optional<int> asked_llvm() const { return named_llvm ? named_llvm->major_version() : llvm_major; }

  // The first that was given of those that mean something only to a build, such as "--cpu". Empty if none
  // was.
  std::string build_option() const;

  // As Component::asked holds them, with "version" for what followed the @.
  Variables record(const TypedName& typed) const;
  static InstallOptions recalled(const Variables& asked, const Architecture& architecture);
};

}  // namespace clb
