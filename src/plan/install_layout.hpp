#pragma once

#include "store/prefix.hpp"

namespace clb {

// A `user` install, made with --user, is in the home folder and needs no root.
enum class Scope { system, user };
inline Strings enum_spellings(Scope /*tag*/) {
  return {"system", "user"};
}

// The folders of one install.
struct InstallLayout {
  Scope scope = Scope::system;
  Prefix prefix;
  fs::path vendors;
  fs::path cache;

  bool is_user_install() const { return scope == Scope::user; }
  fs::path registration_of(const Component& component) const;
};

}  // namespace clb
