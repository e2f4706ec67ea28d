#include "build/builder.hpp"

#include "base/inner_path.hpp"
#include "build/cmake_build.hpp"
#include "build/elf_names.hpp"
#include "bundle/kit.hpp"
#include "host/capacity.hpp"
#include "os/files.hpp"
#include "os/lock.hpp"
#include "os/paths.hpp"
#include "os/temp_folder.hpp"

namespace clb {
namespace {

// The recipe may name a symlink, which read_elf_names would not follow.
Strings linked_libraries(const fs::path& library) {
  return read_elf_names(real_path(library)).value_or(ElfNames{}).needed;
}

void add_llvm_licenses(const fs::path& tree, const Llvm& llvm, const HostFacts& facts) {
  Strings files{llvm.include_folder / "llvm/Support/LICENSE.TXT"};
  if (llvm.packaged && facts.distribution.family) {
    append_new(files, fill_placeholders(facts.distribution.family->llvm_licenses,
                                        {{"llvm", std::to_string(llvm.major_version())}}));
  }
  for (const fs::path file : files) {
    const auto text = try_read_file(file);
    if (!text) continue;
    make_folders(tree / "licenses/llvm");
    write_file(tree / "licenses/llvm" / file.filename(), *text);
  }
}

void add_pinned_licenses(const fs::path& tree, const BuildSpec& spec, const UnpackedToolchain& pinned) {
  for (const auto& name : spec.settings.toolchain_licenses) {
    if (!is_file_name(name) || !fs::is_directory(pinned.licenses / name))
      throw Error("the tool chain {} has no package {} with a licence file", spec.pinned->name, name);
    make_folders(tree / "licenses");
    fs::copy(pinned.licenses / name, tree / "licenses" / name, fs::copy_options::recursive);
  }
}

// A build that links a library of the tool chain would work only until the next `gc`, and on no other
// machine.
void refuse_link_to_toolchain(const BuildSpec& spec, const Strings& libraries,
                              const UnpackedToolchain& pinned) {
  for (const auto& name : libraries) {
    if (!path_exists(pinned.prefix / "lib" / name)) continue;
    throw Error("the build of {} needs {}, which only the pinned tool chain has", spec.label(), name)
        .hint("link it statically, or build with --toolchain host");
  }
}

PlacedKit place_kit(const fs::path& bundle, const fs::path& scratch) {
  if (fs::is_directory(bundle)) return read_kit(bundle);
  const fs::path folder = scratch / "kits" / bundle.stem();
  make_folders(folder);
  unpack_bundle(bundle, folder);
  return read_kit(folder);
}

Manifest manifest_for(const BuildSpec& spec, const Toolchain& toolchain, const HostFacts& facts) {
  const Recipe& recipe = *spec.recipe;
  return {.name = recipe.name,
          .title = recipe.title,
          .version = spec.release->version.text(),
          .cache_key = spec.key.digest(),
          .runtime = recipe.runtime,
          .built = {.tested = spec.release->tested,
                    .vanilla = spec.vanilla,
                    .distribution = spec.pinned != nullptr ? kChannel : facts.distribution.release(),
                    .llvm = spec.llvm ? std::to_string(spec.llvm->major_version) : "",
                    .link = spec.link(),
                    .cpu = CpuChoice::parse(toolchain.cpu.name),
                    .patches = spec.settings.patches,
                    .switches = spec.settings.switches,
                    .tool_versions = toolchain.versions},
          .needs = {.architecture = facts.cpu.architecture.name,
                    .glibc = (spec.pinned != nullptr ? spec.pinned->glibc : facts.glibc).text(),
                    .cpu_features = toolchain.cpu.features,
                    .tools = spec.settings.run_tools,
                    .packages = spec.run_packages},
          .kit = recipe.is_runtime()
                     ? std::nullopt
                     : std::optional(Kit{recipe.target, spec.settings.search_paths, spec.settings.variables}),
          .depends = recipe.depends,
          .features = spec.settings.features};
}

// Tries each source in turn until the patches apply. Returns the archives that they applied to.
std::vector<SourceArchive> prepare_source(CMakeBuild& build, const BuildSpec& spec, const Cache& cache,
                                          const FetchPolicy& policy, Reporter& reporter) {
  SourceRequest request{*spec.recipe, *spec.release, spec.settings.extra_sources};
  for (;;) {
    auto sources = fetch_sources(request, cache.sources(), policy, reporter);
    auto failure = build.prepare(sources);
    if (!failure) return sources;
    if (policy.offline || !policy.mirror.empty() || !skip_archives(sources, request))
      throw std::move(*failure);
    reporter.warn(fmt::format("{}; trying the next source", failure->what()));
  }
}

}  // namespace

PackedBundle build_bundle(const BuildSpec& spec, const HostFacts& facts, const Cache& cache,
                          const BuildPolicy& policy, const std::vector<fs::path>& kits, Reporter& reporter) {
  // The lock is held to the end of the build, so that `gc` cannot delete the compiler.
  std::optional<Lock> toolchain_lock;
  std::optional<UnpackedToolchain> pinned;
  if (spec.pinned != nullptr) {
    const ChannelCache toolchains(cache.root());
    toolchain_lock.emplace(toolchains.lock_file(), reporter);
    pinned = toolchains.unpack(*spec.pinned, policy.fetch, reporter);
  }
  Toolchain toolchain = resolve_toolchain(spec, pinned, facts.cpu, policy.keep_paths);
  if (!toolchain.cpu.fallback_reason.empty()) {
    reporter.note(fmt::format("{}; building for {}", toolchain.cpu.fallback_reason, toolchain.cpu.name));
  }
  const Lock lock(cache.lock_file(), reporter);
  cache.remove_build_folders();

  make_folders(cache.logs());
  const fs::path log =
      cache.logs() / fmt::format("{}-{}-{}.log", spec.recipe->name, spec.release->version.text(),
                                 spec.key.digest().substr(0, 12));
  write_file(log, spec.key.text());
  const TempFolder scratch(cache.work(), Cache::kBuildFolderPrefix);
  for (const auto& kit : kits) place_kit(kit, scratch.path()).add_to(toolchain.environment);
  CMakeBuild build(spec, toolchain, scratch.path(), log, reporter);
  const auto sources = prepare_source(build, spec, cache, policy.fetch, reporter);
  const fs::path tree = build.build_and_install(
      policy.jobs.value_or(detect_capacity().jobs(spec.recipe->resources.memory_per_job)));

  Manifest manifest = manifest_for(spec, toolchain, facts);
  Strings digests;
  for (const auto& source : sources) digests.push_back(source.sha256);
  manifest.built.source_sha256 = join(digests, " ");
  manifest.library = build.filled(spec.settings.library);
  if (manifest.is_for_host()) manifest.needs.libraries = linked_libraries(tree / manifest.library);
  if (pinned) {
    refuse_link_to_toolchain(spec, manifest.needs.libraries, *pinned);
    add_pinned_licenses(tree, spec, *pinned);
  } else if (spec.link() == LinkMode::static_llvm) {
    add_llvm_licenses(tree, *toolchain.llvm, facts);
  }
  manifest.files = describe_files(tree);
  for (const auto& file : manifest.files) {
    if (file.path.starts_with("licenses/")) manifest.licenses.push_back(file.path);
  }
  write_file(tree / kManifestName, manifest_text(manifest));
  return cache.add_bundle(tree, spec.key);
}

}  // namespace clb
