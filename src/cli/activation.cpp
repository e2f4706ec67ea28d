#include "cli/activation.hpp"

#include "cli/device_dump.hpp"
#include "ops/exposure.hpp"
#include "verify/probe_environment.hpp"

namespace clb {
namespace {

Json planned_runtimes_json(const InstallPlan& plan) {
  Json runtimes = Json::array();
  for (const auto& runtime : plan.runtimes) {
    const Component& component = *plan.move.target.find(runtime.name);
    Json json{{"name", component.name},
              {"version", component.version},
              {"from", component.from_distro() ? "distro" : "source"},
              {"builds", runtime.needs_build()}};
    if (!component.from_distro()) json["cache_key"] = component.cache_key;
    if (!component.entry.empty()) json["id"] = id_of_entry(component.entry);
    if (runtime.spec && runtime.spec->llvm)
      json.update({{"llvm", runtime.spec->llvm->major_version}, {"link", runtime.spec->link()}});
    if (runtime.spec) json.update({{"cpu", runtime.spec->cpu}, {"tested", runtime.spec->release->tested}});
    runtimes.push_back(json);
  }
  return runtimes;
}

void record_plan(Json& result, const InstallPlan& plan) {
  result["runtimes"] = planned_runtimes_json(plan);
  result["cache_key"] = nullptr;
  for (const auto& runtime : result["runtimes"]) {
    if (result["cache_key"].is_null() && runtime.contains("cache_key"))
      result["cache_key"] = runtime["cache_key"];
  }
  result["packages"] = plan.packages;
  result["unmet_packages"] = plan.unmet_packages;
  result["conflicts"] = plan.conflicts;
}

std::string planned_labels(const InstallPlan& plan) {
  Strings labels;
  for (const auto& runtime : plan.runtimes) labels.push_back(plan.move.target.find(runtime.name)->label());
  return listing(labels) + (labels.size() == 1 ? " is" : " are");
}

}  // namespace

OptionSpec conflict_option() {
  return {"--conflict",
          "MODE",
          "What to do about another copy of the runtime (default: disable)",
          {"disable", "remove", "keep", "fail"}};
}

bool run_install_plan(Context& context, InstallPlan& plan, const HostFacts& facts,
                      const BuildPolicy& policy) {
  Session& session = context.session();
  const Site& site = session.site();
  record_plan(context.result(), plan);
  context.result().update({{"changed", false},
                           {"generation", plan.move.from},
                           {"dry_run", context.dry_run()},
                           {"plan", Json::array()}});
  if (!plan.changes_anything()) {
    context.print(planned_labels(plan) + " already installed and active. Nothing to do.");
    return !context.dry_run();
  }
  refuse_unsuitable_folders(plan, site);
  for (const auto& conflict : plan.conflicts)
    context.console().note("Another copy is registered: " + conflict);
  if (!context.approve(describe_install(plan, session.state(), site), plan.warnings)) return false;

  carry_out_install(plan, facts, policy, session);
  record_plan(context.result(), plan);
  context.result().update({{"changed", true}, {"generation", plan.move.target.number}});
  context.print(fmt::format("{} installed and verified (generation {}).", planned_labels(plan),
                            plan.move.target.number));

  // Ours alone: the switch has already judged the rest.
  const Generation& generation = plan.move.target;
  const Survey survey =
      survey_platforms({.environment = with_changes(neutral_environment(site.vendors, site.user_scope),
                                                    exposure_of(site, generation, false))});
  context.print(short_device_dump(survey));
  for (const auto& runtime : plan.runtimes)
    check_in_own_environment(*generation.find(runtime.name), site, context.console());
  const bool needs_variables =
      std::any_of(generation.components.begin(), generation.components.end(),
                  [](const Component& component) { return !component.environment.empty(); });
  if (site.vendors != kSystemVendorsFolder || needs_variables) {
    context.console().note(fmt::format(
        "Programs find it through:  {0} run -- PROGRAM\nor, for a whole shell:     eval \"$({0} env)\"",
        context.command_for_site()));
  }
  return true;
}

}  // namespace clb
