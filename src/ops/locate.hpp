#pragma once

#include "plan/site.hpp"

namespace clb {

// An empty path, or no scope, means that the option was not given.
struct SiteOptions {
  std::optional<bool> user_scope;
  fs::path prefix;
  fs::path vendors;
  fs::path cache;
};

// An existing install supplies what the options leave open.
Site locate_site(const SiteOptions& options);

}  // namespace clb
