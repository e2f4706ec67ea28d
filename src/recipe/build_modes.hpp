// The ways in which one release can be built.
#pragma once

#include "base/enums.hpp"

namespace clb {

// How LLVM is linked. It is `unspecified` without --link, and for a build that has no LLVM.
enum class LinkMode { unspecified, static_llvm, shared_llvm };
inline Strings enum_spellings(LinkMode /*tag*/) {
  return {"", "static", "shared"};
}

// The value of --toolchain.
enum class ToolchainMode { unspecified, automatic, host, pinned };
inline Strings enum_spellings(ToolchainMode /*tag*/) {
  return {"", "auto", "host", "pinned"};
}

// The CPUs that a build is for.
struct CpuChoice {
  enum class Kind { portable, native, named };
  Kind kind = Kind::portable;
  // LLVM's name for the CPU, if the kind is `named`.
  std::string name;

  static CpuChoice parse(const std::string& text) {
    if (text == "portable") return {};
    return text == "native" ? CpuChoice{Kind::native} : CpuChoice{Kind::named, text};
  }
  std::string text() const { return is_portable() ? "portable" : is_native() ? "native" : name; }
  bool is_portable() const { return kind == Kind::portable; }
  bool is_native() const { return kind == Kind::native; }
  bool operator==(const CpuChoice&) const = default;
};

}  // namespace clb
