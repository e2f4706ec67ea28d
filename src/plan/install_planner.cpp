#include "plan/install_planner.hpp"

#include "plan/conflicts.hpp"
#include "plan/dependencies.hpp"
#include "plan/image_host.hpp"

namespace clb {

InstallPlanner::InstallPlanner(const InstallLayout& layout, const State& state, const HostFacts& facts,
                               InstallOptions options)
    : layout_(layout),
      state_(state),
      facts_(facts),
      options_(std::move(options)),
      contents_(state.active()) {}

void InstallPlanner::add_named(const Catalog& catalog, const std::vector<TypedName>& names) {
  named_ = names;
  for (const auto& typed : names) wanted_.push_back(typed.name);
  std::vector<std::pair<TypedName, OriginChoice>> origins;
  origins.reserve(names.size());
  for (const auto& typed : names) {
    const bool has_siblings = std::ranges::count(names, typed.name, &TypedName::name) > 1;
    const OriginDecision decision =
        decide_origin(catalog.find(typed.name), typed, has_siblings, state_.active(), options_, facts_);
    if (!decision.warning.empty()) plan_.warnings.push_back(decision.warning);
    origins.emplace_back(typed, decision.from);
  }
  // The first one becomes the recipe's main component, and that should be our build rather than upstream's.
  std::stable_partition(origins.begin(), origins.end(), [](const auto& entry) {
    return entry.second.named == nullptr || entry.second.named->traits.builds_from_source;
  });
  for (const auto& [typed, origin] : origins) {
    options_.from = origin;
    add(catalog.find(typed.name), typed);
  }
  add_wanted_from(catalog, names.size());
}

void InstallPlanner::add_upgrades(const Catalog& catalog, const std::vector<Upgrade>& upgrades) {
  for (const auto& upgrade : upgrades) wanted_.push_back(upgrade.typed.name);
  const std::size_t named = wanted_.size();
  for (const auto& upgrade : upgrades) {
    options_ = upgrade.options;
    add({layout_, facts_, options_, &upgrade.component, &catalog.find(upgrade.typed.name), upgrade.typed},
        upgrade.component.name);
  }
  add_wanted_from(catalog, named);
}

void InstallPlanner::add_loader_for(const Catalog& catalog, const Manifest& manifest) {
  const std::size_t named = wanted_.size();
  brings_loader_ = true;
  want_loader("sdk", manifest.title + " " + manifest.version);
  add_wanted_from(catalog, named);
}

void InstallPlanner::add_wanted_from(const Catalog& catalog, std::size_t first) {
  // Dependencies inherit only the tool chain and the compilers. The other options were given for what the
  // user named.
  const InstallOptions given = options_;
  for (std::size_t next = first; next < wanted_.size(); ++next) {
    const Recipe& recipe = catalog.find(wanted_[next]);
    const bool has_pins = std::ranges::any_of(recipe.releases, [&](const Release& release) {
      return release.toolchains.contains(facts_.cpu.architecture.name);
    });
    options_ = {.toolchain = has_pins ? given.toolchain : ToolchainMode::unspecified,
                .compilers = given.compilers};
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
  add({layout_, facts_, options_, state_.active().find(manifest.name), nullptr, {}, build});
}

void InstallPlanner::add(const Recipe& recipe, const TypedName& typed) {
  add({layout_, facts_, options_, state_.active().find(recipe.name), &recipe, typed, {}, named_.size() > 1});
}

void InstallPlanner::add(const OriginRequest& request, const std::string& place) {
  Resolution resolution = Origin::for_request(request).resolve(request);
  Component& component = resolution.component;
  component.name = place.empty() ? place_for(component, request.bundle.has_value()) : place;
  component.asked = asked_for(component, request);
  PlannedComponent planned{.name = component.name,
                           .spec = resolution.spec,
                           .existing = resolution.existing,
                           .channel = resolution.channel,
                           .is_from_recipe = request.recipe != nullptr};
  if (resolution.spec) planned.depends = want_dependencies(*resolution.spec, resolution.existing.has_value());
  if (resolution.spec) planned.fallback_hints = channel_hints(*request.recipe, request.typed, facts_);
  if (resolution.channel || (resolution.existing && !resolution.spec && request.recipe != nullptr))
    want_loader_for(*request.recipe, component.label());
  if (resolution.spec) append_new(plan_.notes, resolution.spec->settings.notes);
  if (resolution.spec && fs::path(resolution.spec->settings.library).filename() == kLoaderName)
    brings_loader_ = true;
  if (planned.needs_packages()) planned.download = facts_.download_cost(*resolution.channel->pinned);
  add_component(component);
  if (resolution.channel) refuse_clashing_copy(*resolution.channel);
  if (resolution.existing || resolution.channel)
    add_needs_of_bundle(resolution.existing ? resolution.existing->manifest
                                            : resolution.channel->partial_manifest());
  if (planned.needs_build())
    add_needs_of_build(*resolution.spec, has(planned.depends, resolution.spec->recipe->loader_from));
  if (planned.needs_build() && !resolution.spec->release->tested)
    append_new(plan_.notes, planned.fallback_hints);
  plan_.components.push_back(std::move(planned));
}

bool InstallPlanner::is_planned(const std::string& name) const {
  return std::ranges::count(plan_.components, name, &PlannedComponent::name) > 0;
}

// Returns the component's name in the generation. That is the recipe's name, or NAME@VERSION if it is to be
// installed beside the recipe's main component.
std::string InstallPlanner::place_for(const Component& component, bool is_switch) {
  std::string recipe = component.recipe();
  const Component* main = contents_.find(recipe);
  if (main == nullptr) return recipe;
  const auto is_same_release = [&](const Component& other) {
    return other.version == component.version && Origin::of(other).has_suffix_of(Origin::of(component));
  };
  const bool can_pair = component.is_runtime() && component.is_in_store();
  const bool main_is_planned = is_planned(recipe);
  if (is_same_release(*main) || !can_pair) return recipe;
  const bool main_is_named = std::ranges::count(named_, recipe, &TypedName::name) > 1 &&
                             std::ranges::any_of(named_, [&](const TypedName& other) {
                               return other.name == recipe && !other.latest && other.allows(*main);
                             });
  const bool keeps_other_origin = options_.conflict == ConflictMode::keep && main->is_in_store() &&
                                  !Origin::of(*main).has_suffix_of(Origin::of(component));
  const Component* beside = contents_.find(component.versioned_name());
  const bool is_beside = beside != nullptr && is_same_release(*beside);
  if (main_is_planned || (main_is_named && main->is_in_store()) || keeps_other_origin ||
      (is_beside && !is_switch))
    return component.versioned_name();
  return recipe;
}

// A build that has been installed before keeps its recorded options, so that asking for it with other options
// changes nothing.
Variables InstallPlanner::asked_for(const Component& component, const OriginRequest& request) const {
  for (const auto& active : state_.active().components) {
    if (active.cache_key == component.cache_key && active.name == component.name) return active.asked;
  }
  if (!request.bundle) return Origin::of(component).options_to_record(request);
  Variables latest;
  for (const auto& generation : state_.generations) {
    for (const auto& earlier : generation.of_recipe(component.recipe())) {
      if (earlier.entry == component.entry) latest = earlier.asked;
    }
  }
  return latest;
}

void InstallPlanner::want_loader_for(const Recipe& recipe, const std::string& label) {
  const std::string& kit = recipe.loader_from;
  if (kit.empty() || facts_.may_change_packages() || facts_.has_loader()) return;
  brings_loader_ = true;
  if (!state_.active().find_build(kit) && !has(wanted_, kit)) want_loader(kit, label);
}

// Two copies of a runtime whose libraries cannot be renamed would load each other's libraries.
void InstallPlanner::refuse_clashing_copy(const ChannelSpec& spec) const {
  const Component* main = contents_.find(spec.recipe->name);
  if (spec.recipe->channel.keep_unchanged.empty() || main == nullptr || main->conflict != ConflictMode::keep)
    return;
  for (const auto& other : facts_.registrations) {
    if (has_managed_icd_name(other.file) || !other.library || !other.is_runtime(main->library_prefix))
      continue;
    throw Error("{} cannot work beside the copy that {} registers: their libraries have the same names",
                spec.label(), other.file.string())
        .hint("--conflict disable sets that aside; `run --runtime {}` still reaches it",
              other.file.stem().string());
  }
}

Strings InstallPlanner::want_dependencies(const BuildSpec& spec, bool is_built) {
  const Recipe& recipe = *spec.recipe;
  const Generation& active = state_.active();
  Strings depends = recipe.depends;
  for (const auto& name : depends) {
    if (active.find(name) == nullptr) append_new(wanted_, Strings{name});
  }
  const bool is_available = active.find_build(recipe.loader_from) || has(wanted_, recipe.loader_from);
  if (!needs_pinned_loader(spec, is_built, is_available, facts_)) return depends;
  append_new(depends, Strings{recipe.loader_from});
  brings_loader_ = true;
  if (!is_available) want_loader(recipe.loader_from, spec.label());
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
  note_run_tools(manifest.title + " " + manifest.version, manifest.needs.tools);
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

  note_run_tools(spec.label(), spec.settings.run_tools);
  if (spec.vanilla && !spec.settings.patches.empty()) {
    plan_.notes.push_back(fmt::format("--vanilla keeps what {} needs in order to compile: {}", spec.label(),
                                      listing(spec.settings.patches)));
  }
  if (!release.tested)
    plan_.warnings.push_back(spec.label() + " is untested: this project has never built it");
  if (!spec.cpu.is_portable()) {
    plan_.warnings.push_back(
        fmt::format("a build for {} crashes on a CPU with fewer features; for images, CI caches and "
                    "clusters, leave out --cpu",
                    spec.cpu.is_native() ? "this CPU" : spec.cpu.text()));
  }
}

void InstallPlanner::note_run_tools(const std::string& label, const Strings& tools) {
  if (tools.empty()) return;
  plan_.notes.push_back(fmt::format("{} runs the host's {} for each new kernel, so that must stay installed",
                                    label, listing(tools)));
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
  if (is_planned(component.name)) throw Error("{} is named twice", component.name).of_kind(ErrorKind::usage);
  const Component* previous = state_.active().find(component.name);
  if (previous != nullptr) {
    append_new(component.requested_packages, previous->requested_packages);
    append_new(component.added_packages, previous->added_packages);
  }
  if (component.is_runtime()) resolve_conflicts_of(component, previous);
  // --conflict applies to the whole recipe, so the main component's conflicts are settled again.
  if (!component.is_main() && options_.conflict != ConflictMode::unspecified &&
      !is_planned(component.recipe())) {
    Component main = *contents_.find(component.recipe());
    main.set_aside.clear();
    main.removed_packages.clear();
    resolve_conflicts_of(main, state_.active().find(main.name));
    contents_.put(main);
  }
  // A version that becomes the main component is no longer kept under NAME@VERSION too.
  const Component* duplicate = component.is_main() ? contents_.find(component.versioned_name()) : nullptr;
  if (duplicate != nullptr && Origin::of(*duplicate).has_suffix_of(Origin::of(component)) &&
      !is_planned(duplicate->name)) {
    contents_.drop(component.versioned_name());
  }
  contents_.put(std::move(component));
}

void InstallPlanner::resolve_conflicts_of(Component& component, const Component* previous) {
  const Conflicts conflicts = settle_conflicts(component, previous, options_.conflict, layout_, facts_);
  append_new(plan_.conflicts, conflicts.found);
  append_new(drifted_, conflicts.returned);

  if (previous != nullptr && previous->same_origin(component)) {
    const fs::path file = layout_.registration_of(component);
    const bool registered =
        std::any_of(facts_.registrations.begin(), facts_.registrations.end(), [&](const Registration& found) {
          return found.file == file && (!component.is_in_store() ||
                                        found.bytes == icd_bytes_for(layout_.prefix.library_of(component)));
        });
    if (!registered) drifted_.push_back(file);
  }
  if (const LoaderPackage* loader = facts_.loader_package()) need_packages({loader->package}, true);
}

void InstallPlanner::need_packages(const Strings& needs, bool at_run_time) {
  if (facts_.packages == nullptr) return;
  append_new(facts_.may_change_packages() ? plan_.packages : plan_.unmet_packages,
             facts_.packages->inventory().missing(needs));
  if (at_run_time && facts_.may_change_packages()) append_new(plan_.run_packages, needs);
}

// A missing package is only reported, since its files may have been installed in another way. A missing
// program is sure to be a failure, so this throws.
void InstallPlanner::need_programs(const Strings& programs, const std::string& purpose) {
  if (!plan_.packages.empty()) return;  // they may bring it; the build looks again
  Strings missing = programs;
  std::erase_if(missing, facts_.has_program);
  if (missing.empty()) return;
  Error error("cannot {}: {} {} not installed", purpose, listing(missing),
              missing.size() == 1 ? "is" : "are");
  if (facts_.distribution.image_based) throw with_image_hints(std::move(error), plan_.unmet_packages);
  if (plan_.unmet_packages.empty())
    throw std::move(error).hint("install {0}, or put {0} on PATH", missing.size() == 1 ? "it" : "them");
  throw std::move(error).hint("no package is installed because of {}; these are missing: {}",
                              spelling(facts_.package_restriction),
                              facts_.packages->install_command(plan_.unmet_packages));
}

InstallPlan InstallPlanner::finish(const std::string& reason) {
  plan_.transition = switch_to_contents(state_, contents_, reason);
  plan_.transition.drifted = drifted_;
  for (const auto& planned : plan_.components) {
    if (planned.existing && planned.existing->packed)
      plan_.transition.bundles.push_back(IncomingBundle::of(*planned.existing->packed));
  }
  // A --user install is used only through `env` and `run`, which also provide our loader, so it needs no
  // loader package.
  if (layout_.is_user_install() && (brings_loader_ || contents_.loader() != nullptr)) {
    if (const LoaderPackage* loader = facts_.loader_package())
      std::erase(plan_.unmet_packages, loader->package);
  }
  if (!plan_.unmet_packages.empty() && plan_.changes_anything()) {
    if (facts_.package_restriction == PackageRestriction::read_only_image) {
      throw cannot_install_into_image(plan_.unmet_packages)
          .hint("if their files are there already, pass --no-deps");
    }
    plan_.warnings.push_back(fmt::format("because of {}, these missing packages will not be installed: {}",
                                         spelling(facts_.package_restriction),
                                         facts_.packages->install_command(plan_.unmet_packages)));
  }
  return plan_;
}

}  // namespace clb
