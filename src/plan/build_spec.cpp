#include "plan/build_spec.hpp"

#include "base/json.hpp"
#include "base/sha256.hpp"

namespace clb {
namespace {

bool uses_unpackaged_llvm(const BuildSpec& spec) {
  return spec.llvm && spec.llvm->installed && !spec.llvm->installed->packaged;
}

Variables rule_facts_of(const BuildSpec& spec, const HostFacts& facts, const std::string& family) {
  return {{"version", spec.release->version.text()},
          {"cpu", spec.cpu.is_portable() ? "portable" : "specific"},
          {"arch", facts.cpu.architecture.name},
          {"link", spelling(spec.link())},
          {"family", family},
          {"toolchain", spelling(spec.toolchain())},
          {"llvm", spec.llvm ? std::to_string(spec.llvm->major_version) : ""},
          {"vanilla", spec.vanilla ? "true" : "false"},
          {"target", spec.recipe->target.empty() ? "host" : spec.recipe->target}};
}

Strings packages_for(const BuildSpec& spec, Strings names) {
  // The distribution's LLVM packages are of no use to a build with another LLVM.
  if (uses_unpackaged_llvm(spec))
    std::erase_if(names, [](const auto& name) { return contains(name, "{llvm}"); });
  return fill_placeholders(names, {{"llvm", spec.llvm ? std::to_string(spec.llvm->major_version) : ""}});
}

CacheKey key_of(const BuildSpec& spec, const HostFacts& facts) {
  const BuildSettings& settings = spec.settings;
  const Strings pins = pins_of(spec.release->sources);
  Variables fields{{"format", "2"},
                   {"name", spec.recipe->name},
                   {"version", spec.release->version.text()},
                   {"source", join(pins, " ")},
                   {"platform", spec.recipe->runtime.platform},
                   {"distribution", facts.distribution.release()},
                   {"architecture", facts.cpu.architecture.name},
                   {"cpu", spec.cpu.text()},
                   {"vanilla", spec.vanilla ? "true" : "false"},
                   {"library", settings.library},
                   {"patches", join(settings.patches, " ")},
                   {"discard", join(settings.discard, " ")},
                   {"licenses", join(settings.licenses, " ")}};
  if (spec.cpu.is_native()) fields["cpu.host"] = facts.cpu.model + ": " + join(facts.cpu.features, " ");
  if (spec.llvm) fields["llvm"] = fmt::format("{} {}", spec.llvm->major_version, spelling(spec.link()));
  if (uses_unpackaged_llvm(spec)) fields["llvm.folder"] = spec.llvm->installed->lib_folder;
  for (const auto& names : {settings.patches, settings.files}) {
    for (const auto& name : names) fields["file." + name] = sha256_of(spec.recipe->assets.at(name));
  }
  for (const auto& [name, value] : settings.switches) fields["switch." + name] = value;
  for (const auto& [name, value] : spec.compilers) fields["toolchain." + name] = value;
  for (const auto& [name, value] : spec.recipe->runtime.environment) fields["environment." + name] = value;
  for (const auto& [name, value] : settings.search_paths) fields["search_path." + name] = value;
  for (const auto& [name, value] : settings.variables) fields["variable." + name] = value;
  if (!spec.recipe->depends.empty()) fields["depends"] = join(spec.recipe->depends, " ");
  fields["title"] = spec.recipe->title;
  fields["tested"] = spec.release->tested ? "true" : "false";
  fields["library_prefix"] = spec.recipe->runtime.library_prefix;
  fields["run_tools"] = json_text(spec.settings.run_tools, -1);
  for (const auto& [family, names] : spec.run_packages)
    fields["run_packages." + family] = json_text(names, -1);
  if (!spec.settings.features.empty()) fields["features"] = join(spec.settings.features, " ");
  for (const auto& name : spec.settings.extra_sources)
    fields["extra_source." + name] = join(pins_of(spec.release->sources_of(name)), " ");
  if (!spec.settings.extra_licenses.empty())
    fields["extra_licenses"] = join(spec.settings.extra_licenses, " ");
  if (spec.pinned != nullptr) {
    // A pinned build comes out the same on every distribution.
    fields.erase("distribution");
    fields["pinned"] = fmt::format("{} {}", spec.pinned->name, spec.pinned->digest());
    fields["pinned.glibc"] = spec.pinned->glibc.text();
    fields["pinned.licenses"] = join(spec.settings.toolchain_licenses, " ");
  }
  return {fields};
}

}  // namespace

Strings programs_to_build(const BuildSpec& spec) {
  Strings programs{"cmake", "ninja"};
  if (!spec.settings.patches.empty()) programs.emplace_back("patch");
  append_new(programs, spec.settings.tools);
  for (const auto& [variable, usual] : {std::pair{"CC", "cc"}, std::pair{"CXX", "c++"}}) {
    if (!spec.compilers.contains(variable)) continue;
    std::erase(programs, usual);
    // CMake reads the value as a path, or as a program and its arguments.
    const std::string& value = spec.compilers.at(variable);
    programs.push_back(contains(value, " -") || !value.starts_with('/') ? split(trim(value), ' ').front()
                                                                        : value);
  }
  return programs;
}

BuildSpec make_build_spec(const Recipe& recipe, const Release& release, const BuildTools& tools,
                          const InstallOptions& options, const HostFacts& facts) {
  BuildSpec spec{&recipe,     &release,        tools.llvm,       tools.pinned,
                 options.cpu, options.vanilla, options.compilers};
  // In `install pocl sdk --cpu native --vanilla`, the options are meant for PoCL and not for the kit.
  if (!recipe.is_runtime()) {
    spec.cpu = {};
    spec.vanilla = spec.vanilla && recipe.has_patches();
  }
  if (!recipe.target.empty() || spec.pinned != nullptr) spec.compilers.clear();
  spec.settings = recipe.settings_for(rule_facts_of(spec, facts, facts.family_name()));
  if (spec.settings.library.empty()) {
    throw Error("no rule of the {} recipe gives `library` for release {} on this host", recipe.name,
                release.version.text());
  }
  if (const Strings unknown = without(spec.settings.extra_sources, release.extra_names()); !unknown.empty()) {
    throw Error("a rule of the {} recipe asks for {}, but release {} has no such [[release.extra_source]]",
                recipe.name, listing(unknown), release.version.text());
  }
  const Strings optional_patches = options.vanilla ? Strings{} : spec.settings.patches;
  spec.settings.patches = spec.settings.needed_patches;
  append_new(spec.settings.patches, optional_patches);
  for (const auto& [variable, name] :
       {std::pair{"CC", "CMAKE_C_COMPILER"}, std::pair{"CXX", "CMAKE_CXX_COMPILER"}}) {
    // CMake reads the variable itself, with any arguments in it, unless the switch is set.
    if (spec.compilers.contains(variable)) spec.settings.switches.erase(name);
  }
  for (const auto& [name, value] : options.defines) spec.settings.switches[name] = value;

  if (spec.pinned == nullptr) spec.build_packages = packages_for(spec, spec.settings.build_packages);
  for (const auto& family : known_families()) {
    spec.run_packages[family.name] =
        packages_for(spec, recipe.settings_for(rule_facts_of(spec, facts, family.name)).run_packages);
  }
  spec.key = key_of(spec, facts);
  return spec;
}

}  // namespace clb
