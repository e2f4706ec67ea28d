#include "plan/llvm_choice.hpp"

#include "plan/image_host.hpp"

namespace clb {
namespace {

bool can_link(const Llvm& llvm, const Release& release, LinkMode link) {
  const bool statically = llvm.has_static && release.static_llvm;
  return link == LinkMode::static_llvm   ? statically
         : link == LinkMode::shared_llvm ? llvm.has_shared
                                         : statically || llvm.has_shared;
}

LlvmChoice choice_of(const Llvm& llvm, const Release& release, LinkMode link) {
  return {llvm.major_version(), llvm,
          link != LinkMode::shared_llvm && llvm.has_static && release.static_llvm};
}

const Llvm* best_installed(const Release& release, const std::vector<int>& majors, LinkMode link,
                           const HostFacts& facts, bool only_packaged) {
  for (const int wanted : majors) {
    for (const auto& llvm : facts.llvms()) {
      if (llvm.major_version() == wanted && llvm.complete() && can_link(llvm, release, link) &&
          (llvm.packaged || !only_packaged)) {
        return &llvm;
      }
    }
  }
  return nullptr;
}

std::string release_name(const Recipe& recipe, const Release& release) {
  return recipe.name + "@" + release.version.text() + (release.vanilla_only ? " --vanilla" : "");
}

LlvmChoice choose_named(const Release& release, const InstallOptions& options) {
  const Llvm& llvm = *options.named_llvm;
  if (!llvm.complete()) {
    throw Error("LLVM {} at {} has {}", llvm.version.text(), llvm.config.string(), listing(llvm.defects))
        .hint("`clbootstrap check` shows every LLVM that could serve");
  }
  if (!can_link(llvm, release, options.link)) {
    throw Error("LLVM {} at {} has no {} libraries of both LLVM and Clang", llvm.version.text(),
                llvm.config.string(), options.link == LinkMode::static_llvm ? "static" : "shared");
  }
  return choice_of(llvm, release, options.link);
}

}  // namespace

std::vector<int> by_preference(const LlvmRange& range) {
  std::vector<int> majors{range.preferred};
  for (int candidate = range.max; candidate >= range.min; --candidate) {
    if (candidate != range.preferred) majors.push_back(candidate);
  }
  return majors;
}

std::vector<int> allowed_llvms(const Release& release, const InstallOptions& options) {
  return options.llvm_major ? std::vector{*options.llvm_major} : by_preference(*release.llvm);
}

Strings llvm_packages(const HostFacts& facts, int llvm_major) {
  if (!facts.distribution.family) return {};
  return fill_placeholders(facts.distribution.family->llvm_packages, {{"llvm", std::to_string(llvm_major)}});
}

std::vector<int> installable_llvms(const HostFacts& facts, const std::vector<int>& majors) {
  if (facts.packages == nullptr) return {};
  Strings names;
  for (const int candidate : majors) append_new(names, llvm_packages(facts, candidate));
  const PackageVersions offered = facts.packages->offers(names);
  std::vector<int> installable = majors;
  std::erase_if(installable, [&](int candidate) {
    const Strings needed = llvm_packages(facts, candidate);
    return !std::all_of(needed.begin(), needed.end(),
                        [&](const auto& name) { return offered.contains(name); });
  });
  return installable;
}

std::string install_command_for(const Recipe& recipe, const Release& release, const Llvm& llvm) {
  return fmt::format("clbootstrap install {} {}", release_name(recipe, release),
                     llvm.packaged ? fmt::format("--llvm {}", llvm.major_version())
                                   : "--llvm-config " + shell_quote(llvm.config.string()));
}

void refuse_llvm_mismatch(const Recipe& recipe, const Release& release, const InstallOptions& options,
                          const HostFacts& facts) {
  const auto asked = options.asked_llvm();
  if (!asked || !release.llvm || release.llvm->accepts(*asked)) return;
  Error error("{} {} needs LLVM {}, but {} {}", recipe.title, release.version.text(), release.llvm->text(),
              options.named_llvm ? options.named_llvm->config.string() + " is LLVM" : "--llvm asks for",
              *asked);
  if (const Llvm* other =
          best_installed(release, by_preference(*release.llvm), LinkMode::unspecified, facts, false)) {
    error.hints.push_back(fmt::format("LLVM {} is installed: {}", other->major_version(),
                                      install_command_for(recipe, release, *other)));
  } else {
    error.hints.push_back("to have an LLVM that fits picked for you: clbootstrap install " +
                          release_name(recipe, release));
  }
  for (const auto& other : recipe.releases) {
    if (!other.llvm || !other.llvm->accepts(*asked)) continue;
    throw std::move(error).hint("{} {}{} takes LLVM {}: clbootstrap install {} --llvm {}", recipe.title,
                                other.version.text(), other.tested ? "" : " (untested)", *asked,
                                release_name(recipe, other), *asked);
  }
  throw std::move(error);
}

std::optional<LlvmChoice> choose_llvm(const Release& release, const InstallOptions& options,
                                      const HostFacts& facts) {
  if (options.named_llvm) return choose_named(release, options);
  const std::vector<int> majors = allowed_llvms(release, options);
  // The preferred LLVM wins even if it has to be installed and another is already there.
  if (majors.size() > 1 && release.llvm->only_preferred) {
    InstallOptions preferred = options;
    preferred.llvm_major = majors.front();
    if (auto choice = choose_llvm(release, preferred, facts)) return choice;
  }

  // An install that can have the distribution's LLVM should not come to depend on one that is merely on PATH.
  if (const Llvm* llvm = best_installed(release, majors, options.link, facts, facts.may_change_packages())) {
    return choice_of(*llvm, release, options.link);
  }
  // Changing an image takes a reboot, so planning continues until it can name all the missing packages at
  // once.
  if (facts.may_change_packages() ||
      (facts.packages != nullptr && facts.package_restriction == PackageRestriction::read_only_image)) {
    const bool static_link = options.link != LinkMode::shared_llvm && release.static_llvm &&
                             facts.distribution.family->static_llvm;
    for (const int candidate : installable_llvms(facts, majors)) {
      // If all its packages are installed and this LLVM still cannot be used, installing would not help.
      if (facts.packages->inventory().missing(llvm_packages(facts, candidate)).empty()) continue;
      if (static_link || options.link != LinkMode::static_llvm)
        return LlvmChoice{candidate, std::nullopt, static_link};
    }
  }
  if (const Llvm* llvm = best_installed(release, majors, options.link, facts, false)) {
    return choice_of(*llvm, release, options.link);
  }
  return std::nullopt;
}

Error no_llvm_fits(const Recipe& recipe, const Release& release, const InstallOptions& options,
                   const HostFacts& facts) {
  const std::vector<int> majors = allowed_llvms(release, options);
  Error error(
      "{} {} needs LLVM {}{}, and no complete one is installed{}", recipe.title, release.version.text(),
      options.llvm_major ? fmt::format("{} (from --llvm)", *options.llvm_major) : release.llvm->text(),
      options.link == LinkMode::unspecified ? "" : " with " + spelling(options.link) + " libraries",
      facts.may_change_packages() ? " or offered by " + facts.distribution.title : "");
  for (const auto& llvm : facts.llvms()) {
    if (has(majors, llvm.major_version()) && !llvm.complete()) {
      error.quotation += fmt::format("LLVM {} at {} has {}\n", llvm.version.text(), llvm.config.string(),
                                     listing(llvm.defects));
    }
  }
  if (facts.package_restriction != PackageRestriction::none) {
    const auto offered = installable_llvms(facts, majors);
    const Strings missing = offered.empty()
                                ? Strings{}
                                : facts.packages->inventory().missing(llvm_packages(facts, offered.front()));
    if (facts.distribution.image_based) {
      error = with_image_hints(std::move(error), missing);
    } else if (!missing.empty()) {
      error.hints.push_back(fmt::format("no package is installed because of {}; this would bring LLVM {}: {}",
                                        spelling(facts.package_restriction), offered.front(),
                                        facts.packages->install_command(missing)));
    }
  }
  if (const auto pinned = release.toolchains.find(facts.cpu.architecture.name);
      pinned != release.toolchains.end() && !options.vanilla) {
    error.hints.push_back(
        fmt::format("the pinned tool chain brings LLVM {}: clbootstrap install {} --toolchain pinned",
                    pinned->second.llvm, release_name(recipe, release)));
  }
  // Suggest this release with another LLVM if that works, and otherwise the newest release that can be built.
  std::vector<const Release*> others{&release};
  for (const auto& other : recipe.releases) others.push_back(&other);
  for (const Release* other : others) {
    const auto choice = other->llvm ? choose_llvm(*other, {}, facts) : std::nullopt;
    if (!choice) continue;
    error.hints.push_back(fmt::format("{} {}{} fits LLVM {}: clbootstrap install {}", recipe.title,
                                      other->version.text(), other->tested ? "" : " (untested)",
                                      choice->major_version, release_name(recipe, *other)));
    break;
  }
  return std::move(error).hint("to use an LLVM of your own, pass --llvm-config PATH");
}

}  // namespace clb
