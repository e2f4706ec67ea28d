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
  // It is set by --llvm-config.
  std::optional<Llvm> named_llvm;
  LinkMode link = LinkMode::unspecified;
  CpuChoice cpu;
  ConflictMode conflict = ConflictMode::unspecified;
  bool vanilla = false;
  bool rebuild = false;
  Variables defines;
  // With --user, this holds those of CC, CXX and CMAKE_PREFIX_PATH that are set.
  Variables compilers;

  // Returns the major version that --llvm or --llvm-config names.
  std::optional<int> asked_llvm() const { return named_llvm ? named_llvm->major_version() : llvm_major; }

  // Returns the first given option that means something only to a build, such as "--cpu", or an empty text.
  std::string build_option() const;

  // These convert to and from Component::asked, in which "version" holds what followed the @.
  Variables record(const TypedName& typed) const;
  static InstallOptions recalled(const Variables& asked, const Architecture& architecture);
};

}  // namespace clb
