// The variables that point a program at our runtimes and kits, for `env` and `run`.
#pragma once

#include <map>
#include <optional>

#include "ops/environment/named_runtimes.hpp"
#include "os/environment.hpp"

namespace clb {

// A variable without a value is to be unset.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

struct EnvironmentOptions {
  // The system's runtimes stay visible too.
  bool with_system = false;
  // This selects the kits for another system, in place of the host's.
  std::string target;
  // This selects one runtime, in place of the active ones.
  std::optional<NamedRuntime> runtime;
};

// Returns what to change in `environment`. If we have installed no runtime, it hides none of the system's.
EnvironmentChanges environment_changes(const InstallLayout& layout, const Generation& generation,
                                       const EnvironmentOptions& env_options, const Environment& environment);

// Makes programs take the loader of the generation's SDK. The generation must have one.
void put_sdk_loader_first(Environment& environment, const InstallLayout& layout,
                          const Generation& generation);
// Adds the runtimes' variables, unless they are set, and the SDK's loader if programs would find no other.
void add_what_runtimes_need(Environment& environment, const InstallLayout& layout,
                            const Generation& generation);

Environment with_changes(Environment environment, const EnvironmentChanges& changes);

}  // namespace clb
