#pragma once

#include "plan/install_layout.hpp"

namespace clb {

// An empty path, or no scope, means that the option was not given.
struct LayoutOptions {
  std::optional<Scope> scope;
  fs::path prefix;
  fs::path vendors;
  fs::path cache;
};

// An existing install supplies what the options leave open. As root, this throws if another user can change
// that install.
InstallLayout locate_install(const LayoutOptions& options);

// Root calls this before it changes anything. It checks the prefix and the vendors folder, even if they hold
// nothing yet.
void refuse_untrusted_install(const InstallLayout& layout);

// Returns where a user keeps records about an install that is not theirs, or nothing without a home folder.
std::optional<fs::path> user_state_folder();

// Writes the state, with what locate_install needs to find the install again.
void save_state(const InstallLayout& layout, State& state);

}  // namespace clb
