#include "plan/install_planner.hpp"

#include "plan/conflicts.hpp"
#include "plan/dependencies.hpp"
#include "plan/image_host.hpp"

namespace clb {

InstallPlanner::InstallPlanner(const Site& site, const State& state, const HostFacts& facts,
                               InstallOptions options)
    : site_(site), state_(state), facts_(facts), options_(std::move(options)), contents_(state.active()) {}

void InstallPlanner::add_named(const Catalog& catalog, const std::vector<TypedName>& names) {
  for (const auto& typed : names) wanted_.push_back(typed.name);
  for (const auto& typed : names) add(catalog.find(typed.name), typed);
  add_wanted_from(catalog, names.size());
}

void InstallPlanner::add_loader_for(const Catalog& catalog, const Manifest& manifest) {
  const std::size_t named = wanted_.size();
  brings_loader_ = true;
  want_loader("sdk", manifest.title + " " + manifest.version);
  add_wanted_from(catalog, named);
}

void InstallPlanner::add_wanted_from(const Catalog& catalog, std::size_t first) {
  // The other options were given for what was named.
  const InstallOptions given = options_;
  for (std::size_t next = first; next < wanted_.size(); ++next) {
    const Recipe& recipe = catalog.find(wanted_[next]);
    const bool has_pins = std::ranges::any_of(recipe.releases, [&](const Release& release) {
      return release.toolchains.contains(facts_.cpu.architecture.name);
    });
    options_ = {.toolchain = has_pins ? given.toolchain : "", .compilers = given.compilers};
    add(recipe, {.name = recipe.name});
  }
  plan_.builds();  // throws on a circle
}

void InstallPlanner::add_existing(const ExistingBuild& build) {
  const Manifest& manifest = build.manifest;
  for (const auto& name : manifest.depends) {
    if (state_.active().find(name) != nullptr) continue;
    throw Error("{} {} depends on {}, which is not installed", manifest.title, manifest.version, name)
        .hint("first import its bundle, or: clbootstrap install {}", name);
  }
  add({site_, facts_, options_, state_.active().find(manifest.name), nullptr, {}, build});
}

void InstallPlanner::add(const Recipe& recipe, const TypedName& typed) {
  add({site_, facts_, options_, state_.active().find(recipe.name), &recipe, typed});
}

void InstallPlanner::add(const Request& request) {
  const Supply supply = Origin::for_request(request).supply(request);
  PlannedComponent planned{supply.component.name, supply.spec, supply.existing};
  if (supply.spec) planned.depends = want_dependencies({*supply.spec, supply.existing});
  add_component(supply.component);
  if (supply.existing) add_needs_of_bundle(supply.existing->manifest);
  if (planned.needs_build())
    add_needs_of_build(*supply.spec, has(planned.depends, supply.spec->recipe->loader_from));
  plan_.components.push_back(std::move(planned));
}

Strings InstallPlanner::want_dependencies(const BuildChoice& choice) {
  const Recipe& recipe = *choice.spec.recipe;
  const Generation& active = state_.active();
  Strings depends = recipe.depends;
  for (const auto& name : depends) {
    if (active.find(name) == nullptr) append_new(wanted_, Strings{name});
  }
  const bool at_hand = active.find_build(recipe.loader_from) || has(wanted_, recipe.loader_from);
  if (!needs_pinned_loader(choice, at_hand, facts_)) return depends;
  append_new(depends, Strings{recipe.loader_from});
  brings_loader_ = true;
  if (!at_hand) want_loader(recipe.loader_from, choice.spec.label());
  return depends;
}

void InstallPlanner::want_loader(const std::string& name, const std::string& label) {
  wanted_.push_back(name);
  plan_.notes.push_back(fmt::format(
      "This host's OpenCL loader is missing or too old for {}, so the one from {} will serve", label, name));
}

void InstallPlanner::add_needs_of_bundle(const Manifest& manifest) {
  if (const auto found = manifest.needs.packages.find(facts_.family_name());
      found != manifest.needs.packages.end()) {
    need_packages(found->second, true);
  }
  need_programs(manifest.needs.tools, fmt::format("run {} {}", manifest.title, manifest.version));
}

void InstallPlanner::add_needs_of_build(const BuildSpec& spec, bool pinned_loader) {
  const Release& release = *spec.release;
  if (spec.pinned == nullptr) need_host_toolchain(spec, pinned_loader);
  if (spec.run_packages.contains(facts_.family_name()))
    need_packages(spec.run_packages.at(facts_.family_name()), true);
  if (spec.pinned == nullptr) need_programs(programs_to_build(spec), "build " + spec.label());
  if (spec.pinned != nullptr)
    plan_.toolchains.try_emplace(spec.pinned->digest(),
                                 PlannedToolchain{spec.pinned, facts_.toolchain_cost(*spec.pinned)});

  if (spec.vanilla && !spec.settings.patches.empty()) {
    plan_.notes.push_back(fmt::format("--vanilla keeps what {} needs in order to compile: {}", spec.label(),
                                      listing(spec.settings.patches)));
  }
  if (!release.tested)
    plan_.warnings.push_back(spec.label() + " is untested: this project has never built it");
  if (spec.cpu != "portable") {
    plan_.warnings.push_back(
        fmt::format("a build for {} crashes on a CPU with fewer features; for images, CI caches and "
                    "clusters, leave out --cpu",
                    spec.cpu == "native" ? "this CPU" : spec.cpu));
  }
}

void InstallPlanner::need_host_toolchain(const BuildSpec& spec, bool pinned_loader) {
  if (spec.llvm && !spec.llvm->installed)
    need_packages(llvm_packages(facts_, spec.llvm->major_version), false);
  need_packages(spec.build_packages, false);
  if (const LoaderPackage* loader = facts_.loader_package();
      loader != nullptr && spec.release->loader && !pinned_loader)
    need_packages(loader->development, false);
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
          return found.file == file && (Origin::of(component).registers_itself() ||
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
