#include "ops/locate/gather_facts.hpp"

#include "bundle/cache.hpp"
#include "host/loader_files.hpp"
#include "os/environment.hpp"
#include "os/files.hpp"
#include "store/entries.hpp"
#include "verify/loader.hpp"
#include "verify/probe_environment.hpp"

namespace clb {
namespace {

// Rebuilds share a cache key, so the order matters: the entry in use comes first, and then the latest.
Strings entries_by_precedence(const InstallLayout& layout, const std::string& name) {
  const State state = layout.prefix.read_state();
  Strings entries = state.entries();
  std::reverse(entries.begin(), entries.end());
  for (const auto& active : state.active().of_recipe(name)) entries.insert(entries.begin(), active.entry);
  append_new(entries, list_entries(layout.prefix));
  return entries;
}

std::vector<Manifest> list_known_builds(const InstallLayout& layout, const std::string& name) {
  std::vector<Manifest> builds;
  for (const auto& entry : entries_by_precedence(layout, name)) {
    if (const auto manifest = entry_manifest(layout.prefix, entry)) builds.push_back(*manifest);
  }
  for (auto& manifest : Cache(layout.cache, name).bundle_manifests()) builds.push_back(std::move(manifest));
  std::erase_if(builds, [&](const Manifest& manifest) { return manifest.name != name; });
  return builds;
}

std::optional<ExistingBuild> find_existing_build(const InstallLayout& layout, const std::string& name,
                                                 const std::string& key, Reporter& reporter) {
  for (const auto& entry : entries_by_precedence(layout, name)) {
    const auto manifest = entry_manifest(layout.prefix, entry);
    if (!manifest || manifest->cache_key != key) continue;
    if (entry_damage(layout.prefix, entry, CheckDepth::sizes).empty()) return ExistingBuild{*manifest};
  }
  const auto packed = Cache(layout.cache, name).find_bundle(key, reporter);
  if (!packed) return std::nullopt;
  return ExistingBuild{packed->manifest, packed};
}

}  // namespace

std::unique_ptr<PackageManager> host_package_manager(bool offline, Reporter& reporter) {
  const auto family = detect_distribution().family;
  return family ? make_package_manager(family->manager, offline, reporter) : nullptr;
}

HostFacts gather_facts(const InstallLayout& layout, PackageQueries* packages, Reporter& reporter) {
  HostFacts facts{.distribution = detect_distribution(),
                  .cpu = detect_cpu(),
                  .glibc = glibc_version(),
                  .registrations = read_registrations(layout.vendors),
                  .packages = packages};
  facts.llvms = [architecture = facts.cpu.architecture,
                 found = std::optional<std::vector<Llvm>>()]() mutable -> const std::vector<Llvm>& {
    if (!found) found = find_llvms(architecture);
    return *found;
  };
  facts.has_program = [&layout](const std::string& name) {
    return (layout.is_user_install() ? find_program(name) : find_program(name, kSystemPath)).has_value();
  };
  facts.toolchain_cost = [&layout](const PinnedPackages& pinned) {
    return ChannelCache(layout.cache).cost_of(pinned);
  };
  facts.download_cost = [&layout](const PinnedPackages& pinned) {
    return ChannelCache(layout.cache).download_cost(pinned);
  };
  facts.has_loader = [&layout] {
    const auto loader =
        locate_library(kLoaderName, neutral_environment(layout.vendors, layout.is_user_install()));
    return loader && !is_within(*loader, fs::weakly_canonical(layout.prefix.store()));
  };
  facts.loader_development = loader_development_version;
  facts.find_build = [&layout, &reporter, answers = std::map<std::string, std::optional<ExistingBuild>>()](
                         const std::string& name, const std::string& key) mutable {
    if (!answers.contains(key)) answers[key] = find_existing_build(layout, name, key, reporter);
    return answers[key];
  };
  facts.known_builds = [&layout](const std::string& name) { return list_known_builds(layout, name); };
  return facts;
}

}  // namespace clb
