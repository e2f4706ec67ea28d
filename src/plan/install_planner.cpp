#include "plan/install_planner.hpp"

#include "plan/conflicts.hpp"
#include "plan/dependencies.hpp"
#include "plan/image_host.hpp"
#include "plan/packaged_runtime.hpp"

namespace clb {
namespace {

Component component_of(const std::string& name, const std::string& title, const std::string& version,
                       const Runtime& runtime) {
  return {name, title, version, runtime.platform, runtime.library_prefix, runtime.environment};
}

}  // namespace

InstallPlanner::InstallPlanner(const Site& site, const State& state, const HostFacts& facts,
                               InstallOptions options)
    : site_(site), state_(state), facts_(facts), options_(std::move(options)), contents_(state.active()) {}

void InstallPlanner::add_named(const Catalog& catalog, const std::vector<TypedName>& names) {
  for (const auto& typed : names) wanted_.push_back(typed.name);
  for (const auto& typed : names) add(catalog.find(typed.name), typed);
  // The other options were given for what was named.
  options_ = {.toolchain = options_.toolchain};
  for (std::size_t next = names.size(); next < wanted_.size(); ++next) {
    const Recipe& recipe = catalog.find(wanted_[next]);
    add(recipe, {.name = recipe.name});
  }
  plan_.builds();  // throws on a circle
}

void InstallPlanner::add(const Recipe& recipe, const TypedName& typed) {
  if (options_.from == "distro" || (options_.from.empty() && recipe.releases.empty()))
    return add_packaged(recipe, typed);
  const Generation& active = state_.active();
  const BuildChoice choice = choose_build(recipe, typed, options_, facts_, active.find(recipe.name));

  Strings depends = recipe.depends;
  for (const auto& name : depends) {
    if (active.find(name) == nullptr) append_new(wanted_, Strings{name});
  }
  const Component* loader = active.find(recipe.loader_from);
  const bool has_pinned = loader != nullptr && !loader->from_distro();
  const bool pinned = needs_pinned_loader(choice, has_pinned || has(wanted_, recipe.loader_from), facts_);
  if (pinned) append_new(depends, Strings{recipe.loader_from});
  if (pinned && !has_pinned && !has(wanted_, recipe.loader_from)) {
    wanted_.push_back(recipe.loader_from);
    plan_.notes.push_back(
        fmt::format("This host's OpenCL loader is missing or too old for {}, so the one from {} will serve",
                    choice.spec.label(), recipe.loader_from));
  }
  brings_loader_ = brings_loader_ || pinned;

  if (choice.existing) {
    add_bundle(*choice.existing);
  } else {
    add_new_build(choice.spec, pinned);
  }
  plan_.components.push_back({recipe.name, choice.spec, choice.existing, depends});
}

void InstallPlanner::add_existing(const ExistingBuild& build) {
  const Manifest& manifest = build.manifest;
  for (const auto& name : manifest.depends) {
    if (state_.active().find(name) != nullptr) continue;
    throw Error("{} {} depends on {}, which is not installed", manifest.title, manifest.version, name)
        .hint("first import its bundle, or: clbootstrap install {}", name);
  }
  add_bundle(build);
  plan_.components.push_back({.name = manifest.name, .existing = build});
}

void InstallPlanner::add_bundle(const ExistingBuild& build) {
  const Manifest& manifest = build.manifest;
  refuse_unfit_bundle(manifest, facts_);
  Component component = component_of(manifest.name, manifest.title, manifest.version, manifest.runtime);
  component.point_at(manifest);
  add_component(component);
  if (const auto found = manifest.needs.packages.find(facts_.family_name());
      found != manifest.needs.packages.end()) {
    need_packages(found->second, true);
  }
  need_programs(manifest.needs.tools, "run " + component.label());
}

void InstallPlanner::add_new_build(const BuildSpec& spec, bool pinned_loader) {
  const Recipe& recipe = *spec.recipe;
  const Release& release = *spec.release;
  Component component = component_of(recipe.name, recipe.title, release.version.text(), recipe.runtime);
  component.cache_key = spec.key.digest();
  add_component(component);

  if (spec.llvm && !spec.llvm->installed)
    need_packages(llvm_packages(facts_, spec.llvm->major_version), false);
  need_packages(spec.build_packages, false);
  if (const LoaderPackage* loader = facts_.loader_package();
      loader != nullptr && release.loader && !pinned_loader)
    need_packages(loader->development, false);
  if (spec.run_packages.contains(facts_.family_name()))
    need_packages(spec.run_packages.at(facts_.family_name()), true);
  need_programs(programs_to_build(spec), "build " + spec.label());

  if (!release.tested)
    plan_.warnings.push_back(spec.label() + " is untested: this project has never built it");
  if (spec.cpu != "portable") {
    plan_.warnings.push_back(
        fmt::format("a build for {} crashes on a CPU with fewer features; for images, CI caches and "
                    "clusters, leave out --cpu",
                    spec.cpu == "native" ? "this CPU" : spec.cpu));
  }
}

void InstallPlanner::add_packaged(const Recipe& recipe, const TypedName& typed) {
  Component component = component_of(recipe.name, recipe.title, "", recipe.runtime);
  choose_package(component, recipe, typed, state_.active().find(recipe.name), site_, facts_);
  add_component(component);
  plan_.components.push_back({.name = recipe.name});
}

void InstallPlanner::add_component(Component component) {
  if (std::ranges::count(wanted_, component.name) > 1)
    throw Error("{} is named twice", component.name).of_kind(ErrorKind::usage);
  const Component* previous = state_.active().find(component.name);
  if (previous != nullptr) {
    append_new(component.requested_packages, previous->requested_packages);
    append_new(component.added_packages, previous->added_packages);
  }
  if (component.is_runtime()) make_room_for(component, previous);
  contents_.put(std::move(component));
}

void InstallPlanner::make_room_for(Component& component, const Component* previous) {
  const Conflicts conflicts = settle_conflicts(component, previous, options_.conflict, site_, facts_);
  append_new(plan_.conflicts, conflicts.found);
  append_new(drifted_, conflicts.returned);

  if (previous != nullptr && previous->same_origin(component)) {
    const fs::path file = site_.registration_of(component);
    const bool registered =
        std::any_of(facts_.registrations.begin(), facts_.registrations.end(), [&](const Registration& found) {
          return found.file == file && (component.from_distro() ||
                                        found.bytes == icd_bytes_for(site_.prefix.library_of(component)));
        });
    if (!registered) drifted_.push_back(file);
  }
  // Only `env` and `run` reach a user's install, and they show a loader of ours too.
  if (site_.user_scope && (brings_loader_ || contents_.loader() != nullptr)) return;
  if (const LoaderPackage* loader = facts_.loader_package()) need_packages({loader->package}, true);
}

void InstallPlanner::need_packages(const Strings& needs, bool at_run_time) {
  if (facts_.packages == nullptr) return;
  append_new(facts_.may_change_packages() ? plan_.packages : plan_.unmet_packages,
             facts_.packages->inventory().missing(needs));
  if (at_run_time && facts_.may_change_packages()) append_new(plan_.run_packages, needs);
}

// A missing package is only named, as its files may have come another way. A missing program is certain.
void InstallPlanner::need_programs(const Strings& programs, const std::string& purpose) {
  if (!plan_.packages.empty()) return;  // they may bring it; the build looks again
  Strings missing = programs;
  std::erase_if(missing, facts_.has_program);
  if (missing.empty()) return;
  Error error("cannot {}: {} {} not installed", purpose, listing(missing),
              missing.size() == 1 ? "is" : "are");
  if (facts_.distribution.image_based) throw with_image_routes(std::move(error), plan_.unmet_packages);
  if (plan_.unmet_packages.empty())
    throw std::move(error).hint("install {0}, or put {0} on PATH", missing.size() == 1 ? "it" : "them");
  throw std::move(error).hint("no package is installed because of {}; these are missing: {}",
                              facts_.packages_barred_by,
                              facts_.packages->install_command(plan_.unmet_packages));
}

InstallPlan InstallPlanner::finish(const std::string& reason) {
  plan_.move = switch_to_contents(state_, contents_, reason);
  plan_.move.drifted = drifted_;
  for (const auto& planned : plan_.components) {
    if (planned.existing && planned.existing->packed)
      plan_.move.bundles.push_back(IncomingBundle::of(*planned.existing->packed));
  }
  if (!plan_.unmet_packages.empty() && plan_.changes_anything()) {
    if (facts_.packages_barred_by == kBarredByImage) {
      throw cannot_install_into_image(plan_.unmet_packages)
          .hint("if their files are there already, pass --no-deps");
    }
    plan_.warnings.push_back(fmt::format("because of {}, these missing packages will not be installed: {}",
                                         facts_.packages_barred_by,
                                         facts_.packages->install_command(plan_.unmet_packages)));
  }
  return plan_;
}

}  // namespace clb
