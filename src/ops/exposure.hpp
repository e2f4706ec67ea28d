// The variables that point a program at our runtimes, for `env` and `run`.
#pragma once

#include <map>
#include <optional>

#include "os/environment.hpp"
#include "plan/site.hpp"

namespace clb {

// A variable without a value is to be unset.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

// Empty with no runtime of ours. `with_system` keeps the system's runtimes in view too.
EnvironmentChanges exposure_of(const Site& site, const Generation& generation, bool with_system);

Environment with_changes(Environment environment, const EnvironmentChanges& changes);

// Deletes the folder that `with_system` may have made in the cache.
void remove_merged_vendors(const Site& site);

}  // namespace clb
