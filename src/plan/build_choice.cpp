#include "plan/build_choice.hpp"

#include "plan/earlier_build.hpp"
#include "plan/origin.hpp"
#include "plan/toolchain_choice.hpp"

namespace clb {
namespace {

std::optional<ExistingBuild> existing_build_of(const BuildSpec& spec, const HostFacts& facts) {
  return facts.find_build(spec.recipe->name, spec.key.digest());
}

std::optional<BuildChoice> reuse_build(std::vector<BuildSpec> specs, const HostFacts& facts,
                                       const Component* active) {
  // The build in use comes first, so that repeating a command changes nothing.
  std::stable_partition(specs.begin(), specs.end(), [&](const BuildSpec& spec) {
    return active != nullptr && spec.key.digest() == active->cache_key;
  });
  for (auto& spec : specs) {
    if (auto existing = existing_build_of(spec, facts))
      return BuildChoice{std::move(spec), std::move(existing)};
  }
  return std::nullopt;
}

// A build with an LLVM other than the preferred one stays if it is in use. Otherwise it is reused only if the
// options lead to that LLVM.
std::vector<BuildSpec> reusable_specs(const Recipe& recipe, const Release& release,
                                      const InstallOptions& options, const HostFacts& facts,
                                      const Component* active) {
  std::vector<BuildSpec> specs = allowed_specs(recipe, release, options, facts);
  if (!release.llvm || !release.llvm->only_preferred || specs.empty() || specs.back().pinned == nullptr)
    return specs;
  const int preferred = release.llvm->preferred;
  std::erase_if(specs, [&](const BuildSpec& spec) {
    return spec.llvm && spec.llvm->major_version != preferred && spec.pinned == nullptr &&
           (active == nullptr || spec.key.digest() != active->cache_key);
  });
  return specs;
}

}  // namespace

std::vector<BuildSpec> allowed_specs(const Recipe& recipe, const Release& release,
                                     const InstallOptions& options, const HostFacts& facts,
                                     std::optional<std::int64_t> only_llvm) {
  const ToolchainOffer offer = offered_toolchains(recipe, release, options, facts);
  std::vector<BuildSpec> specs;
  if (offer.host && !release.llvm) specs.push_back(make_build_spec(recipe, release, {}, options, facts));
  for (const int candidate :
       offer.host&& release.llvm ? allowed_llvms(release, options) : std::vector<int>{}) {
    if (only_llvm && candidate != *only_llvm) continue;
    for (const bool static_link : {true, false}) {
      if (static_link ? options.link == LinkMode::shared_llvm || !release.static_llvm
                      : options.link == LinkMode::static_llvm)
        continue;
      specs.push_back(make_build_spec(recipe, release, {LlvmChoice{candidate, std::nullopt, static_link}},
                                      options, facts));
    }
  }
  if (offer.pinned != nullptr)
    specs.push_back(pinned_build_spec(recipe, release, *offer.pinned, options, facts));
  return specs;
}

BuildChoice choose_build(const Recipe& recipe, const TypedName& typed, const InstallOptions& options,
                         const HostFacts& facts, const Component* active) {
  std::vector<const Release*> releases = candidate_releases(recipe, typed, options.vanilla);
  if (releases.empty()) {
    throw Error("{} has no release that can be built from source", recipe.title)
        .hint("clbootstrap install {} --from {}", recipe.name,
              Origin::for_recipe(recipe, {}, {}).traits.name);
  }
  const Release& newest = *releases.front();
  if (const auto asked = options.asked_llvm()) {
    std::erase_if(releases,
                  [&](const Release* release) { return release->llvm && !release->llvm->accepts(*asked); });
    if (releases.empty()) refuse_llvm_mismatch(recipe, newest, options, facts);
  }

  for (const Release* release : releases) {
    if (lacks_our_patches(*release, options, facts)) {
      if (auto kept = find_earlier_patched_build(recipe, *release, options, facts))
        return {std::nullopt, std::move(kept)};
      continue;
    }
    if (release->llvm && options.link == LinkMode::static_llvm && !release->static_llvm) {
      throw Error("the recipe of {} {} cannot link LLVM statically", recipe.title, release->version.text())
          .hint("leave out --link static");
    }
    if (!options.rebuild && !(release->llvm && options.named_llvm)) {
      if (auto reused = reuse_build(reusable_specs(recipe, *release, options, facts, active), facts, active))
        return *reused;
    }
    auto spec = choose_toolchain(recipe, *release, options, facts);
    if (!spec) continue;
    auto existing = options.rebuild ? std::nullopt : existing_build_of(*spec, facts);
    return {std::move(*spec), std::move(existing)};
  }
  const auto buildable = std::ranges::find_if(
      releases, [&](const Release* release) { return !lacks_our_patches(*release, options, facts); });
  if (buildable == releases.end()) throw needs_vanilla(recipe, *releases.front(), options, facts);
  throw no_llvm_fits(recipe, **buildable, options, facts);
}

std::string why_bundle_is_unfit(const Manifest& manifest, const HostFacts& facts) {
  if (!manifest.is_for_host()) return "";
  const Needs& needs = manifest.needs;
  if (needs.architecture != facts.cpu.architecture.name)
    return fmt::format("is for {}, but this machine is {}", needs.architecture, facts.cpu.architecture.name);
  if (Version::parse(needs.glibc).value_or(Version()) > facts.glibc)
    return fmt::format("needs glibc {}, but this machine has {}", needs.glibc, facts.glibc.text());
  if (const Strings lacking = without(needs.cpu_features, facts.cpu.features); !lacking.empty())
    return fmt::format("is for the CPU {}, and this one lacks {}", manifest.built.cpu.text(),
                       listing(lacking));
  return "";
}

void refuse_unfit_bundle(const Manifest& manifest, const HostFacts& facts) {
  const std::string reason = why_bundle_is_unfit(manifest, facts);
  if (reason.empty()) return;
  Error error("this build of {} {} {}", manifest.title, manifest.version, reason);
  if (!Origin::of(manifest).traits.builds_from_source) throw std::move(error);
  throw std::move(error).hint("build one here: clbootstrap install {}@{}", manifest.name, manifest.version);
}

}  // namespace clb
