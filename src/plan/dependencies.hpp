// What one recipe needs of another.
#pragma once

#include "plan/build_choice.hpp"
#include "plan/facts.hpp"
#include "store/generation.hpp"

namespace clb {

// Whether the recipe's `loader_from` has to stand in for the host's loader. `is_available` says that this
// recipe is installed, or is being installed anyway.
bool needs_pinned_loader(const BuildSpec& spec, bool is_built, bool is_available, const HostFacts& facts);

// Sorts the keys topologically, each after its dependencies. A dependency that is not a key is ignored.
// Throws on a cycle.
Strings in_dependency_order(std::map<std::string, Strings> depends);

// Throws if what stays in `after` cannot do without something that only `before` has.
void refuse_broken_dependants(const Generation& before, const Generation& after, const HostFacts& facts);

}  // namespace clb
