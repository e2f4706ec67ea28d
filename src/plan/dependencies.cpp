#include "plan/dependencies.hpp"

#include "base/error.hpp"

namespace clb {

bool needs_pinned_loader(const BuildSpec& spec, bool is_built, bool is_available, const HostFacts& facts) {
  const auto& wanted = spec.release->loader;
  const bool can_be_pinned = !spec.recipe->loader_from.empty();
  // A pinned build sees none of the host's files, so its recipe has to do without the loader's development
  // files.
  if (wanted && !is_built && spec.pinned == nullptr) {
    const auto offered = facts.loader_development();
    if (offered && *offered < *wanted && !can_be_pinned) {
      throw Error("{} needs a loader for OpenCL {}, but this host's is for {}", spec.label(), wanted->text(),
                  offered->text())
          .hint("with loader_from = \"sdk\" in its recipe, the pinned loader would serve");
    }
    if (offered ? *offered < *wanted : is_available || !facts.may_change_packages()) return can_be_pinned;
  }
  return can_be_pinned && !facts.may_change_packages() && !facts.has_loader();
}

Strings in_dependency_order(std::map<std::string, Strings> depends) {
  Strings order;
  while (!depends.empty()) {
    const auto ready = std::ranges::find_if(depends, [&](const auto& entry) {
      return std::ranges::none_of(entry.second, [&](const auto& name) { return depends.contains(name); });
    });
    if (ready == depends.end()) {
      Strings waiting;
      for (const auto& [name, needs] : depends) waiting.push_back(name + " on " + listing(needs));
      throw Error("the recipes depend on each other in a circle: {}", join(waiting, "; "));
    }
    order.push_back(ready->first);
    depends.erase(ready);
  }
  return order;
}

void refuse_broken_dependants(const Generation& before, const Generation& after, const HostFacts& facts) {
  for (const auto& component : after.components) {
    const auto build =
        component.is_in_store() ? facts.find_build(component.recipe(), component.cache_key) : std::nullopt;
    Strings needed = build ? build->manifest.depends : Strings{};
    if (component.is_runtime() && before.loader() != nullptr && !facts.has_loader())
      needed.push_back(before.loader()->name);
    for (const auto& name : needed) {
      if (before.find(name) == nullptr || after.find(name) != nullptr) continue;
      throw Error("{} cannot do without {}", component.label(), before.find(name)->label())
          .hint("to remove both: clbootstrap uninstall {} {}", component.name, name);
    }
  }
}

}  // namespace clb
