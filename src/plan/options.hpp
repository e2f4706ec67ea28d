#pragma once

#include "host/llvm.hpp"
#include "plan/typed_name.hpp"

namespace clb {

// The value of --from. With neither member set, the option was not given.
struct OriginChoice {
  const Origin* named = nullptr;
  // `--from any` takes a tested release from source, and otherwise conda-forge's build.
  bool any = false;

  static OriginChoice parse(const std::string& text);
};

// The options of `install`.
struct InstallOptions {
  OriginChoice from;
  ToolchainMode toolchain = ToolchainMode::unspecified;
  std::optional<int> llvm_major;
  // From --llvm-config.
  std::optional<Llvm> named_llvm;
  LinkMode link = LinkMode::unspecified;
  CpuChoice cpu;
  ConflictMode conflict = ConflictMode::unspecified;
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
