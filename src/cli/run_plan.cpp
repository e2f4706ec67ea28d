#include "cli/run_plan.hpp"

#include <set>
#include "bundle/kit.hpp"
#include "cli/device_dump.hpp"
#include "cli/environments.hpp"
#include "cli/license.hpp"
#include "ops/environment/variables.hpp"
#include "ops/install/folder_checks.hpp"
#include "ops/proof/shell_check.hpp"
#include "plan/origin.hpp"
#include "verify/probe_environment.hpp"

namespace clb {
namespace {

Json planned_components_json(const InstallPlan& plan) {
  Json components = Json::array();
  for (const auto& planned : plan.components) {
    const Component& component = *plan.transition.target.find(planned.name);
    Json json{{"name", component.recipe()},
              {"version", component.version},
              {"from", Origin::of(component).traits.name},
              {"builds", planned.needs_build()}};
    if (!component.cache_key.empty()) json["cache_key"] = component.cache_key;
    if (!component.entry.empty()) json["id"] = id_of_entry(component.entry);
    if (planned.spec && planned.spec->llvm)
      json.update({{"llvm", planned.spec->llvm->major_version}, {"link", spelling(planned.spec->link())}});
    if (planned.spec)
      json.update({{"cpu", planned.spec->cpu.text()}, {"tested", planned.spec->release->tested}});
    if (planned.spec) json["toolchain"] = spelling(planned.spec->toolchain());
    if (planned.needs_build()) json["toolchain_reason"] = planned.spec->toolchain_reason;
    if (planned.channel) json["download_bytes"] = planned.download.download_bytes;
    components.push_back(json);
  }
  return components;
}

void record_plan(Json& result, const InstallPlan& plan) {
  result["components"] = planned_components_json(plan);
  result["cache_key"] = nullptr;
  for (const auto& component : result["components"]) {
    if (result["cache_key"].is_null() && component.contains("cache_key"))
      result["cache_key"] = component["cache_key"];
  }
  std::uint64_t download = 0;
  for (const auto& entry : plan.toolchains) download += entry.second.cost.download_bytes;
  result["toolchain_download_bytes"] = download;
  result["packages"] = plan.packages;
  result["unmet_packages"] = plan.unmet_packages;
  result["conflicts"] = plan.conflicts;
}

std::string planned_labels(const InstallPlan& plan) {
  Strings labels;
  for (const auto& planned : plan.components)
    labels.push_back(plan.transition.target.find(planned.name)->label());
  return listing(labels) + (labels.size() == 1 ? " is" : " are");
}

// Only our devices are shown, since the switch has already checked the others.
void show_installed_devices(Context& context, const Generation& generation) {
  const InstallLayout& layout = context.layout();
  const Environment neutral = neutral_environment(layout.vendors, layout.is_user_install());
  context.print(short_device_dump(enumerate_platforms(
      {.environment = with_changes(neutral, environment_changes(layout, generation, {}, neutral))})));
}

void explain_access(Context& context, const InstallPlan& plan, const HostFacts& facts) {
  const InstallLayout& layout = context.layout();
  // The titles of what programs cannot find by themselves, by the option that `run` needs for it.
  std::map<std::string, Strings> hidden;
  for (const auto& planned : plan.components) {
    const Component& component = *plan.transition.target.find(planned.name);
    if (component.is_runtime()) {
      const bool is_visible = layout.vendors == kSystemVendorsFolder && component.environment.empty() &&
                              (plan.transition.target.loader() == nullptr || facts.has_loader());
      if (!is_visible) append_new(hidden[""], Strings{component.title});
    } else if (component.is_in_store()) {
      const std::string target = read_kit(layout.prefix.store() / component.entry).kit.target;
      append_new(hidden[target.empty() ? "" : " --target " + target], Strings{component.title});
    }
  }
  for (const auto& [option, titles] : hidden) {
    context.console().note(
        fmt::format("To use {2}:\n  for one program:    {0} run{1} -- PROGRAM\n  for a whole shell:  eval "
                    "\"$({0} env{1})\"",
                    context.tool_command(), option, listing(titles)));
  }
  const auto python = PythonEnvironment::active_in(current_environment());
  if (!python || plan.transition.target.runtimes().empty() || is_linked(*python, layout)) return;
  if (python->is_conda || layout.vendors != kSystemVendorsFolder) {
    context.console().note(
        fmt::format("For programs of {} to find it:  {} link", python->label(), context.tool_command()));
  }
}

}  // namespace

OptionSpec conflict_option() {
  return {"--conflict", "MODE", "What to do about another copy of the runtime (default: disable)",
          choices_of<ConflictMode>()};
}

OptionSpec jobs_option() {
  return {"-j,--jobs", "N", "Run this many jobs (default: as cores and memory allow)"};
}

OptionSpec license_option() {
  return {"--accept-license", "",
          "Accept the licence of a runtime that is not free software; --yes does not"};
}

BuildPolicy build_policy(Context& context, const Arguments& arguments) {
  BuildPolicy policy{.fetch = context.fetch_policy(), .keep_paths = context.layout().is_user_install()};
  if (const auto jobs = arguments.number("--jobs", 1)) policy.jobs = static_cast<unsigned>(*jobs);
  if (arguments.flag("--cache-limit")) {
    const auto bytes = parse_size(arguments.text("--cache-limit"));
    if (!bytes) {
      throw Error("--cache-limit takes a size such as 500M or 2G, not \"{}\"",
                  arguments.text("--cache-limit"))
          .of_kind(ErrorKind::usage);
    }
    policy.cache_limit = *bytes == 0 ? UINT64_MAX : *bytes;
  }
  return policy;
}

bool run_install_plan(Context& context, InstallPlan& plan, const HostFacts& facts,
                      const BuildPolicy& policy) {
  Session& session = context.session();
  const InstallLayout& layout = session.layout();
  record_plan(context.result(), plan);
  context.result().update({{"changed", false},
                           {"generation", plan.transition.from},
                           {"dry_run", context.dry_run()},
                           {"plan", Json::array()}});
  if (!plan.changes_anything()) {
    context.print(planned_labels(plan) + " already installed and active. Nothing to do.");
    return !context.dry_run();
  }
  refuse_unsuitable_folders(plan, layout);
  for (const auto& conflict : plan.conflicts)
    context.console().note("Another copy is registered: " + conflict);
  for (const auto& note : plan.notes) context.console().note(note);
  if (!context.approve(describe_install(plan, session.state(), layout), plan.warnings)) return false;

  for (const auto& planned : plan.components) {
    if (planned.needs_packages()) have_license_accepted(context, *planned.channel);
  }
  execute_install(plan, facts, policy, session);
  record_plan(context.result(), plan);
  context.result().update({{"changed", true}, {"generation", plan.transition.target.number}});
  const Generation& generation = plan.transition.target;
  std::vector<Component> runtimes = generation.runtimes();
  std::erase_if(runtimes, [&](const Component& runtime) {
    return std::ranges::count(plan.components, runtime.name, &PlannedComponent::name) == 0;
  });
  context.print(fmt::format("{} installed{} (generation {}).", planned_labels(plan),
                            runtimes.empty() ? "" : " and verified", generation.number));
  if (!runtimes.empty()) show_installed_devices(context, generation);
  for (const auto& runtime : runtimes)
    check_in_caller_environment(runtime, generation, layout, context.console());
  explain_access(context, plan, facts);
  return true;
}

}  // namespace clb
