#pragma once

#include "store/prefix.hpp"

namespace clb {

// Where an install lives.
struct Site {
  bool user_scope = false;
  Prefix prefix;
  fs::path vendors;
  fs::path cache;

  fs::path registration_of(const Component& component) const;
};

}  // namespace clb
