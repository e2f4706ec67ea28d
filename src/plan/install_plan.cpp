#include "plan/install_plan.hpp"

#include "plan/dependencies.hpp"
#include "plan/toolchain_choice.hpp"

namespace clb {
namespace {

std::string describe_build(const BuildSpec& spec) {
  Strings traits;
  if (spec.llvm)
    traits.push_back(fmt::format("LLVM {}, {}", spec.llvm->major_version,
                                 spec.link() == LinkMode::static_llvm ? "linked in" : "shared"));
  if (spec.recipe->is_runtime())
    traits.push_back(spec.cpu.is_portable() ? "portable"
                     : spec.cpu.is_native() ? "for this CPU"
                                            : "for " + spec.cpu.text());
  if (spec.vanilla) traits.emplace_back("unpatched");
  if (!spec.release->tested) traits.emplace_back("untested");
  return fmt::format("Build {} from source{}{}", spec.label(),
                     traits.empty() ? "" : " (" + join(traits, "; ") + ")",
                     spec.release->toolchains.empty() ? "" : ", with " + describe_toolchain(spec));
}

void describe_packages(const ChannelSpec& spec, const ChannelCost& cost, std::vector<Action>& actions) {
  if (const auto& license = spec.recipe->channel.license)
    actions.push_back({"license", fmt::format("Ask you to accept the {}", license->title)});
  if (cost.packages > 0) {
    actions.push_back({"download", fmt::format("Download {} of {} from {} into the cache ({})",
                                               counted(cost.packages, "package"), spec.label(), kChannel,
                                               human_size(cost.download_bytes))});
  }
  actions.push_back(
      {"unpack", fmt::format("Unpack {}'s build of {}, with libraries of its own", kChannel, spec.label())});
}

}  // namespace

bool InstallPlan::changes_anything() const {
  return !packages.empty() || transition.changes_anything() ||
         std::ranges::any_of(components, &PlannedComponent::needs_build) ||
         std::ranges::any_of(components, &PlannedComponent::needs_packages);
}

std::vector<const PlannedComponent*> InstallPlan::builds() const {
  std::map<std::string, Strings> depends;
  for (const auto& planned : components) depends[planned.name] = planned.depends;
  std::vector<const PlannedComponent*> ordered;
  for (const auto& name : in_dependency_order(depends)) {
    const auto planned = std::ranges::find(components, name, &PlannedComponent::name);
    if (planned->needs_build()) ordered.push_back(&*planned);
  }
  return ordered;
}

void InstallPlan::take_bundle(const std::string& name, const PackedBundle& bundle, const State& state) {
  Component component = *transition.target.find(name);
  component.point_at(bundle.manifest);
  transition.target.put(component);
  transition.bundles.push_back(IncomingBundle::of(bundle));
  // A rebuild may come out the same, byte for byte.
  if (transition.target.same_contents(state.active())) transition.target = state.active();
}

std::vector<Action> describe_install(const InstallPlan& plan, const State& state,
                                     const InstallLayout& layout) {
  std::vector<Action> actions;
  for (const auto& entry : plan.toolchains) {
    const std::string download = describe_download(*entry.second.pinned, entry.second.cost);
    if (!download.empty()) actions.push_back({"download", download});
  }
  if (!plan.packages.empty()) {
    actions.push_back({"install_packages",
                       fmt::format("Install {}, plus dependencies: {}",
                                   counted(plan.packages.size(), "package"), shell_command(plan.packages)),
                       true});
  }
  for (const auto* planned : plan.builds()) actions.push_back({"build", describe_build(*planned->spec)});
  for (const auto& planned : plan.components) {
    if (planned.needs_packages()) describe_packages(*planned.channel, planned.download, actions);
    if (planned.existing && planned.existing->packed) {
      actions.push_back(
          {"unpack", fmt::format("Unpack {} from {}", plan.transition.target.find(planned.name)->label(),
                                 planned.is_from_recipe ? "the cache" : "its bundle")});
    }
  }
  for (auto& action : describe_switch(state.active(), plan.transition, layout))
    actions.push_back(std::move(action));
  if (plan.removes_build_packages)
    actions.push_back({"remove_packages", "Remove the packages that clbootstrap added only to build", true});
  return actions;
}

}  // namespace clb
