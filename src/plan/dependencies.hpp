// What one recipe needs of another.
#pragma once

#include "plan/build_choice.hpp"
#include "plan/facts.hpp"
#include "store/generation.hpp"

namespace clb {

// Whether the recipe's `loader_from` has to stand in for the host's loader. `at_hand` says that it is being
// installed anyway, or has been.
bool needs_pinned_loader(const BuildSpec& spec, bool is_built, bool at_hand, const HostFacts& facts);

// The keys, each after those of its values that are keys too. Throws if they depend on each other in a
// circle.
Strings in_dependency_order(std::map<std::string, Strings> depends);

// Throws if what stays in `after` cannot do without something that only `before` has.
void refuse_broken_dependants(const Generation& before, const Generation& after, const HostFacts& facts);

}  // namespace clb
