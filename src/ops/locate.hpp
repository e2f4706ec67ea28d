#pragma once

#include "plan/site.hpp"

namespace clb {

// An empty path, or no scope, means that the option was not given.
struct SiteOptions {
  std::optional<Scope> scope;
  fs::path prefix;
  fs::path vendors;
  fs::path cache;
};

// An existing install supplies what the options leave open. Root refuses one that another user can change.
Site locate_site(const SiteOptions& options);

// For root, before it changes anything: the prefix and the vendors folder, even if they hold nothing yet.
void refuse_untrusted_site(const Site& site);

// For what a user has to remember of an install that is not theirs. Nothing without a home folder.
std::optional<fs::path> user_state_folder();

// Writes the state, with what locate_site needs to find the site again.
void save_state(const Site& site, State& state);

}  // namespace clb
