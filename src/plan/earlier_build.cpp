#include "plan/earlier_build.hpp"

#include "plan/build_choice.hpp"
#include "plan/channel_spec.hpp"

namespace clb {
namespace {

bool is_as_asked(const Provenance& built, const InstallOptions& options) {
  const auto llvm = options.asked_llvm();
  const bool has_defines = std::ranges::all_of(options.defines, [&](const auto& define) {
    return built.switches.contains(define.first) && built.switches.at(define.first) == define.second;
  });
  return has_defines && (!llvm || built.llvm == std::to_string(*llvm)) &&
         (options.link == LinkMode::unspecified || options.link == built.link) &&
         (options.toolchain != ToolchainMode::host || built.toolchain() == ToolchainKind::host) &&
         (options.toolchain != ToolchainMode::pinned || built.toolchain() == ToolchainKind::pinned) &&
         (options.cpu.is_native() ? !built.cpu.is_portable() : options.cpu == built.cpu);
}

}  // namespace

std::optional<ExistingBuild> find_earlier_patched_build(const Recipe& recipe, const Release& release,
                                                        const InstallOptions& options,
                                                        const HostFacts& facts) {
  if (options.rebuild) return std::nullopt;
  for (const Manifest& manifest : facts.known_builds(recipe.name)) {
    const Provenance& built = manifest.built;
    if (manifest.version != release.version.text() || !built.is_patched() || !is_as_asked(built, options) ||
        !why_bundle_is_unfit(manifest, facts).empty())
      continue;
    auto existing = facts.find_build(recipe.name, manifest.cache_key);
    // Hosts may share a cache, and a build against one distribution's libraries does not work on another.
    const bool is_foreign =
        built.toolchain() == ToolchainKind::host && built.distribution != facts.distribution.release();
    if (existing && !(existing->packed && is_foreign)) return existing;
  }
  return std::nullopt;
}

Error needs_vanilla(const Recipe& recipe, const Release& release, const InstallOptions& options,
                    const HostFacts& facts) {
  const std::string version = release.version.text();
  if (!release.vanilla_only) {
    Error error("our build of {} {} is for {}, but this machine is {}", recipe.title, version,
                listing(release.patched_on), facts.cpu.architecture.name);
    error.hints.push_back(fmt::format("to build upstream's: clbootstrap install {} --vanilla", recipe.name));
    if (recipe.distro_by_family.contains(facts.family_name()))
      error.hints.push_back(
          fmt::format("for your distribution's: clbootstrap install {} --from distro", recipe.name));
    return error;
  }
  const auto llvm = options.asked_llvm();
  Error error("{} {}{} would be built without our patches", recipe.title, version,
              llvm ? fmt::format(", which takes LLVM {},", *llvm) : "");
  const auto ours = std::ranges::find(recipe.releases, false, &Release::vanilla_only);
  if (ours != recipe.releases.end()) {
    error.hints.push_back(fmt::format("for ours, which is {}{}: clbootstrap install {}", ours->version.text(),
                                      llvm && ours->llvm ? " and takes LLVM " + ours->llvm->text() : "",
                                      recipe.name));
  }
  const std::string llvm_option = options.named_llvm
                                      ? " --llvm-config " + shell_quote(options.named_llvm->config.string())
                                  : llvm ? fmt::format(" --llvm {}", *llvm)
                                         : "";
  error.hints.push_back(fmt::format("for upstream's: clbootstrap install {}@{} --vanilla{}", recipe.name,
                                    version, llvm_option));
  append_new(error.hints, channel_hints(recipe, {recipe.name, release.version}, facts));
  return error;
}

}  // namespace clb
