#include "plan/toolchain_choice.hpp"

namespace clb {
namespace {

// An option that only the host's tool chain can honour. The result is empty if there is none.
std::string option_for_host(const Recipe& recipe, const Release& release, const InstallOptions& options) {
  if (release.llvm && options.named_llvm) return "--llvm-config";
  if (release.llvm && options.llvm_major) return "--llvm";
  if (release.llvm && options.link == LinkMode::shared_llvm) return "--link shared";
  // An unpatched runtime needs its compiler at run time, and a build must not depend on anything in the
  // cache.
  return options.vanilla && recipe.has_patches() ? "--vanilla" : "";
}

// Returns what the build needs that is missing and cannot be installed.
Strings unobtainable_needs(const BuildSpec& spec, const HostFacts& facts) {
  if (facts.may_change_packages()) return {};
  if (spec.llvm && !spec.llvm->installed) return {fmt::format("LLVM {}", spec.llvm->major_version)};
  Strings missing = programs_to_build(spec);
  std::erase_if(missing, facts.has_program);
  // Whoever has an LLVM of their own may have their own libraries too.
  if (spec.llvm && spec.llvm->installed->packaged && facts.packages != nullptr)
    append_new(missing, facts.packages->inventory().missing(spec.build_packages));
  return missing;
}

std::optional<BuildSpec> host_build_spec(const Recipe& recipe, const Release& release,
                                         const InstallOptions& options, const HostFacts& facts) {
  const auto llvm = release.llvm ? choose_llvm(release, options, facts) : std::nullopt;
  if (release.llvm && !llvm) return std::nullopt;
  return make_build_spec(recipe, release, {llvm}, options, facts);
}

}  // namespace

ToolchainOffer offered_toolchains(const Recipe& recipe, const Release& release, const InstallOptions& options,
                                  const HostFacts& facts) {
  if (options.toolchain == ToolchainMode::host) return {.reason = "--toolchain asks for it"};
  const std::string& architecture = facts.cpu.architecture.name;
  const auto found = release.toolchains.find(architecture);
  const PinnedPackages* pinned = found == release.toolchains.end() ? nullptr : &found->second;
  std::string option = option_for_host(recipe, release, options);
  if (options.toolchain == ToolchainMode::pinned) {
    if (pinned == nullptr) {
      throw Error("no tool chain is pinned for {} {}{}", recipe.title, release.version.text(),
                  release.toolchains.empty() ? "" : " on " + architecture)
          .hint("leave out --toolchain pinned");
    }
    InstallOptions rest = options;
    if (rest.llvm_major == pinned->llvm) rest.llvm_major.reset();
    option = option_for_host(recipe, release, rest);
    if (option.empty()) return {false, pinned, "--toolchain asks for it"};
    throw Error(
        "{} does not go with --toolchain pinned, which builds the patched source and links LLVM {} in",
        option, pinned->llvm)
        .of_kind(ErrorKind::usage);
  }
  if (pinned == nullptr) return {.reason = "none is pinned for it here"};
  if (option.empty() && facts.package_restriction == PackageRestriction::no_deps) option = "--no-deps";
  if (!option.empty()) return {.reason = option + " asks for it"};
  return {true, pinned};
}

BuildSpec pinned_build_spec(const Recipe& recipe, const Release& release, const PinnedPackages& pinned,
                            const InstallOptions& options, const HostFacts& facts) {
  const auto llvm = release.llvm ? std::optional(LlvmChoice{pinned.llvm, std::nullopt, true}) : std::nullopt;
  return make_build_spec(recipe, release, {llvm, &pinned}, options, facts);
}

std::optional<BuildSpec> choose_toolchain(const Recipe& recipe, const Release& release,
                                          const InstallOptions& options, const HostFacts& facts) {
  const ToolchainOffer offer = offered_toolchains(recipe, release, options, facts);
  const auto because = [](std::optional<BuildSpec> spec, const std::string& reason) {
    if (spec) spec->toolchain_reason = reason;
    return spec;
  };
  if (offer.pinned == nullptr) return because(host_build_spec(recipe, release, options, facts), offer.reason);
  const BuildSpec pinned = pinned_build_spec(recipe, release, *offer.pinned, options, facts);
  if (!offer.host) return because(pinned, offer.reason);

  const Strings& known = release.host_toolchain_on;
  if (!known.empty() && !has(known, facts.distribution.release()))
    return because(pinned, fmt::format("that of {} is not known to work", facts.distribution.title));
  InstallOptions for_host = options;
  if (release.llvm && release.llvm->only_preferred) for_host.llvm_major = release.llvm->preferred;
  const auto host = host_build_spec(recipe, release, for_host, facts);
  const Strings lacking =
      host ? unobtainable_needs(*host, facts)
           : Strings{"a complete LLVM " +
                     (for_host.llvm_major ? std::to_string(*for_host.llvm_major) : release.llvm->text())};
  if (lacking.empty())
    return because(host,
                   known.empty() ? "any will do" : "it is known to work on " + facts.distribution.title);
  return because(pinned,
                 fmt::format("this host lacks {}{}", listing(lacking, 4),
                             facts.package_restriction == PackageRestriction::none
                                 ? ""
                                 : ", and " + spelling(facts.package_restriction) + " rules out packages"));
}

std::string describe_toolchain(const BuildSpec& spec) {
  return fmt::format(
      "{}, since {}",
      spec.pinned != nullptr ? "the pinned tool chain " + spec.pinned->name : "the host's tool chain",
      spec.toolchain_reason);
}

std::string describe_download(const PinnedPackages& pinned, const ChannelCost& cost) {
  if (cost.download_bytes == 0) return "";
  if (cost.packages == 0) return fmt::format("Download micromamba ({})", human_size(cost.download_bytes));
  return fmt::format("Download {} of the tool chain {} from {} into the cache ({}; {} unpacked)",
                     counted(cost.packages, "package"), pinned.name, kChannel,
                     human_size(cost.download_bytes), human_size(cost.unpacked_bytes));
}

}  // namespace clb
