// The variables that point a program at our runtimes and kits, for `env` and `run`.
#pragma once

#include <map>
#include <optional>

#include "ops/named_runtimes.hpp"
#include "os/environment.hpp"

namespace clb {

// A variable without a value is to be unset.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

struct Exposure {
  // Keeps the system's runtimes in view too.
  bool with_system = false;
  // Shows the kits for this system, in place of the host's.
  std::string target;
  // Shows this one, in place of those that are active.
  std::optional<NamedRuntime> runtime;
};

// What to change in `environment`. With no runtime of ours, it hides none.
EnvironmentChanges exposure_of(const Site& site, const Generation& generation, const Exposure& exposure,
                               const Environment& environment);

// Makes programs take the generation's own loader, which it must have.
void put_own_loader_first(Environment& environment, const Site& site, const Generation& generation);
// Their variables, unless those are set; and the generation's loader, if programs would find no other.
void add_what_runtimes_need(Environment& environment, const Site& site, const Generation& generation);

Environment with_changes(Environment environment, const EnvironmentChanges& changes);

}  // namespace clb
