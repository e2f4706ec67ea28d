#include "ops/install.hpp"

#include <cstring>

#include "ops/exposure.hpp"
#include "ops/proof.hpp"
#include "os/files.hpp"
#include "os/trust.hpp"
#include "verify/probe_environment.hpp"

namespace clb {
namespace {

void refuse_unsuitable(const fs::path& folder, std::uint64_t bytes, const char* forbidden,
                       const char* option) {
  const auto refusal = [&](const std::string& reason) {
    return Error("{} {}", folder.string(), reason).hint("choose another folder with {} DIR", option);
  };
  if (const auto at = folder.string().find_first_of(forbidden); at != std::string::npos) {
    const char letter = folder.string()[at];
    throw refusal(fmt::format("has {} in its path, which a build, a kernel or a search path cannot bear",
                              letter == '\n'   ? "a line break"
                              : letter == '\t' ? "a tab"
                                               : std::string(1, letter)));
  }
  if (is_on_noexec_mount(folder))
    throw refusal("is on a file system mounted noexec, and programs have to run from it");
  if (const std::uint64_t space = free_space(folder); space < bytes) {
    throw refusal(fmt::format("has too little space: {} is free, and {} is needed", human_size(space),
                              human_size(bytes)));
  }
}

// One that arrives with the same switch is not yet in the store.
std::vector<fs::path> kits_to_build_with(const Strings& names, const Switch& move, const Prefix& prefix) {
  std::vector<fs::path> kits;
  for (const auto& name : names) {
    const Component& component = *move.target.find(name);
    if (component.is_runtime() || component.from_distro()) continue;
    const auto arriving = std::ranges::find(move.bundles, component.entry, &IncomingBundle::entry);
    kits.push_back(arriving == move.bundles.end() ? prefix.store() / component.entry
                                                  : fs::path(arriving->file));
  }
  return kits;
}

Strings variables_that_matter() {
  Strings names;
  for (const auto& [name, value] : current_environment()) {
    if (name.starts_with("OCL_") || name.starts_with("OPENCL_") || name.starts_with("POCL_") ||
        name == "LD_LIBRARY_PATH" || name == "LD_PRELOAD") {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace

void refuse_unsuitable_folders(const InstallPlan& plan, const Site& site) {
  std::uint64_t cache_bytes = 0;
  std::uint64_t prefix_bytes = 0;
  for (const auto& planned : plan.components) {
    if (planned.needs_build()) {
      cache_bytes += planned.spec->recipe->resources.build_bytes;
      prefix_bytes += planned.spec->recipe->resources.install_bytes;
    } else if (planned.existing && planned.existing->packed) {
      prefix_bytes += planned.existing->manifest.total_size() + fs::file_size(planned.existing->packed->file);
    }
  }
  if (cache_bytes > 0) {
    refuse_untrusted_folder(site.cache, kCacheRole);
    if (const int obstacle = write_obstacle(site.cache); obstacle != 0) {
      throw Error("cannot write to {}: {}", site.cache.string(), std::strerror(obstacle))
          .hint("choose another folder with --cache-dir DIR");
    }
    refuse_unsuitable(site.cache, cache_bytes, "\n\t\"';\\$#`&|<>()[]{}*?", "--cache-dir");
  }
  // A kit is found through search paths, which : and ; divide, and in which the dynamic linker expands $.
  const bool has_kit = std::ranges::any_of(plan.move.target.components, [](const Component& component) {
    return !component.is_runtime() && !component.from_distro();
  });
  refuse_unsuitable(site.prefix.root(), prefix_bytes, has_kit ? "\n\":;$" : "\n\"", "--prefix");
}

void carry_out_install(InstallPlan& plan, const HostFacts& facts, const BuildPolicy& policy,
                       Session& session) {
  session.require_privilege();
  const State state = session.state();
  // A source that cannot be had should not cost the machine its build packages.
  for (const auto* planned : plan.builds()) {
    const Cache cache(session.site().cache, planned->name);
    const Lock lock(cache.lock_file(), session.reporter());
    fetch_sources(*planned->spec->recipe, *planned->spec->release, cache.sources(), policy.fetch,
                  session.reporter());
  }
  if (!plan.packages.empty()) session.perform(AddPackages{plan.packages});

  for (const auto* planned : plan.builds()) {
    const Cache cache(session.site().cache, planned->name);
    const auto kits = kits_to_build_with(planned->depends, plan.move, session.site().prefix);
    try {
      plan.take_bundle(build_bundle(*planned->spec, facts, cache, policy, kits, session.reporter()), state);
    } catch (Error& error) {
      if (plan.unmet_packages.empty() || error.kind == ErrorKind::interrupted) throw;
      throw std::move(error).hint("these packages are missing: {}",
                                  facts.packages->install_command(plan.unmet_packages));
    }
  }
  if (plan.move.changes_anything()) session.perform(plan.move);
  if (!plan.run_packages.empty()) session.perform(ShieldPackages{plan.run_packages});
}

void check_in_own_environment(const Component& component, const Generation& generation, const Site& site,
                              Reporter& reporter) {
  const Strings suspects = variables_that_matter();
  // Another vendors folder is reached through `env` and `run`, which set the loader's variables anew.
  if (suspects.empty() || site.vendors != kSystemVendorsFolder) return;
  ProbeOptions options{.environment = current_environment()};
  options.environment.insert(component.environment.begin(), component.environment.end());
  supply_missing_loader(options.environment, site, generation);
  const Survey survey = survey_platforms(options);
  const Platform* platform = platform_of(component, site, survey);
  const auto failure = survey.failure ? survey.failure
                       : platform == nullptr || platform->devices.empty()
                           ? ProbeFailure{"device", "it is not listed"}
                           : run_kernel(options, *platform, platform->cpu_or_first_device());
  if (!failure) return;
  reporter.warn(
      fmt::format("{} works, but not in this shell's environment, where it fails {}\nThe likely cause is {}; "
                  "`clbootstrap doctor` can tell",
                  component.label(), failure->text(), join(suspects, " or ")));
}

}  // namespace clb
