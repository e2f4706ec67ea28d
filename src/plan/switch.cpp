#include "plan/switch.hpp"

#include "base/error.hpp"
#include "plan/origin.hpp"

namespace clb {
namespace {

void describe_registrations(const Generation& from, const Switch& transition, const InstallLayout& layout,
                            std::vector<Action>& actions) {
  for (const auto& component : transition.target.runtimes()) {
    const Component* before = from.find(component.name);
    const std::string file = layout.registration_of(component);
    if (before != nullptr && before->same_origin(component) && !has(transition.drifted, file)) continue;
    actions.push_back({"activate", Origin::of(component).describe_activation(component, layout)});
  }
  for (const auto& component : from.runtimes()) {
    const Origin& origin = Origin::of(component);
    const Component* after = transition.target.find(component.name);
    if (after != nullptr && (!component.is_in_store() || after->is_in_store())) continue;
    actions.push_back({"deactivate", origin.describe_deactivation(component, layout)});
  }
}

void describe_kits(const Generation& from, const Generation& to, const InstallLayout& layout,
                   std::vector<Action>& actions) {
  for (const auto& component : to.components) {
    const Component* before = from.find(component.name);
    if (component.is_runtime() || (before != nullptr && before->same_origin(component))) continue;
    actions.push_back({"activate", Origin::of(component).describe_activation(component, layout)});
  }
  for (const auto& component : from.components) {
    if (!component.is_runtime() && to.find(component.name) == nullptr)
      actions.push_back({"deactivate", "Stop offering " + component.label()});
  }
}

void describe_overrides(const Generation& from, const Switch& transition, std::vector<Action>& actions) {
  const auto before = from.overrides();
  const auto after = transition.target.overrides();
  for (const auto& [file, wanted] : after) {
    if (before.contains(file) && before.at(file) == wanted && !has(transition.drifted, file)) continue;
    actions.push_back(
        wanted.bytes ? Action{"write", fmt::format("Write {}, naming {}", file, trim(*wanted.bytes)), true}
                     : Action{"set_aside", fmt::format("Set {} aside", file), true});
  }
  for (const auto& entry : before) {
    if (after.contains(entry.first)) continue;
    // A file that a repair wrote may have had no original.
    actions.push_back({"restore",
                       entry.second.bytes ? "Undo the repair of " + entry.first
                                          : fmt::format("Put {} back as it was", entry.first),
                       true});
  }
}

}  // namespace

Error stale_plan() {
  return Error("another run has changed the install since this one made its plan")
      .hint("run this command again");
}

Switch switch_to(const State& state, const Generation& target) {
  return {.from = state.current, .last_number = state.last_number, .target = target};
}

Switch switch_to_contents(const State& state, Generation contents, const std::string& reason) {
  if (contents.same_contents(state.active())) return switch_to(state, state.active());
  contents.number = state.last_number + 1;
  contents.parent = state.current;
  contents.parent_deleted = false;
  contents.reason = reason;
  contents.created.clear();
  return switch_to(state, contents);
}

Switch plan_rollback(const State& state, std::optional<int> number) {
  if (!number && state.current == 0) {
    throw Error("there is nothing to roll back: the machine has its original set-up")
        .hint("`clbootstrap status` lists the generations");
  }
  const Generation* target = state.find(number.value_or(state.active().parent));
  // An earlier ancestor can stand in for a deleted parent, but not if going there would uninstall everything.
  if (!number && target->empty() && !state.active().empty() && state.has_lost_parent(state.active())) {
    throw Error("there is nothing to go back to: the generation before {} has been deleted, by gc or a purge",
                state.current)
        .hint("`clbootstrap status` lists the generations that are left")
        .hint("to remove all that is installed: clbootstrap rollback --to 0");
  }
  if (target != nullptr) return switch_to(state, *target);
  Strings numbers{"0"};
  for (const auto& generation : state.generations) numbers.push_back(std::to_string(generation.number));
  throw Error("there is no generation {}", *number).hint("the generations are {}", listing(numbers));
}

PackageMoves package_moves(const Generation& from, const Generation& to) {
  const Strings removed_before = names_of(from.removed_packages());
  const Strings removed_after = names_of(to.removed_packages());
  PackageMoves moves{
      .install = without(removed_before, removed_after),
      .remove = without(removed_after, removed_before),
      .purge = without(from.all(&Component::added_packages), to.all(&Component::added_packages))};
  append_new(moves.install,
             without(to.all(&Component::requested_packages), from.all(&Component::requested_packages)));
  return moves;
}

std::vector<Action> describe_switch(const Generation& from, const Switch& transition,
                                    const InstallLayout& layout) {
  const PackageMoves packages = package_moves(from, transition.target);
  std::vector<Action> actions;
  if (!packages.install.empty()) {
    actions.push_back({"install_packages",
                       fmt::format("Install the package{} {}", packages.install.size() == 1 ? "" : "s",
                                   listing(packages.install)),
                       true});
  }
  describe_registrations(from, transition, layout, actions);
  describe_kits(from, transition.target, layout, actions);
  describe_overrides(from, transition, actions);
  if (!packages.remove.empty())
    actions.push_back({"remove_packages", "Remove the package " + listing(packages.remove), true});
  if (!packages.purge.empty()) {
    actions.push_back({"remove_packages",
                       fmt::format("Remove {} that clbootstrap added, unless needed since: {}",
                                   counted(packages.purge.size(), "package"), join(packages.purge, " ")),
                       true});
  }
  return actions;
}

}  // namespace clb
