#include "plan/conflicts.hpp"

#include "base/error.hpp"
#include "icd/placement.hpp"
#include "os/files.hpp"
#include "plan/origin.hpp"

namespace clb {
namespace {

struct OtherCopy {
  std::string file;
  std::string description;
  // The package that owns the .icd, and its version if it is still installed.
  std::string owner;
  std::optional<std::string> owner_version;
};

OtherCopy describe_other_copy(const Registration& registration, const HostFacts& facts) {
  OtherCopy other_copy{.file = registration.file};
  if (facts.packages != nullptr) {
    other_copy.owner = facts.packages->owner_of(registration.file).value_or("");
    const PackageVersions& installed = facts.packages->inventory().versions;
    if (installed.contains(other_copy.owner)) other_copy.owner_version = installed.at(other_copy.owner);
  }
  const std::string whose = other_copy.owner_version ? fmt::format("from the package {} {}", other_copy.owner,
                                                                   *other_copy.owner_version)
                            : !other_copy.owner.empty() ? "left by the removed package " + other_copy.owner
                                                        : "owned by no package";
  const std::string library =
      registration.library ? registration.library->string() : registration.library_name + ", which is gone";
  other_copy.description = fmt::format("{}, {}, names {}", other_copy.file, whose, library);
  return other_copy;
}

void refuse_other_prefix(const Registration& registration, const Component& component,
                         const InstallLayout& layout) {
  const fs::path library = registration.library_name;
  if (is_within(library, layout.prefix.store())) return;
  const auto store = registration.library_name.rfind("/store/" + component.recipe() + "-");
  // The file names no clbootstrap store, so it is our own file that someone has overwritten. Writing it again
  // repairs that.
  if (store == std::string::npos) return;
  const std::string other = registration.library_name.substr(0, store);
  Error error("{} belongs to another clbootstrap install, in {}", registration.file.string(), other);
  if (!registration.library)
    throw std::move(error).hint("its library is gone; if so is that install: sudo rm {}",
                                shell_quote(registration.file.string()));
  throw std::move(error)
      .hint("to go on using that one, pass --prefix {}", shell_quote(other))
      .hint("to remove it first: clbootstrap uninstall {} --prefix {}", component.name, shell_quote(other));
}

bool is_other_version(const Registration& registration, const Component& component,
                      const InstallLayout& layout) {
  return registration.file.filename().string().starts_with(
             fs::path(managed_icd_name(component.recipe() + "@")).stem().string()) &&
         is_within(registration.library_name, layout.prefix.store());
}

std::vector<OtherCopy> find_other_copies(const Component& component, const InstallLayout& layout,
                                         const HostFacts& facts) {
  std::vector<OtherCopy> other_copies;
  for (const auto& registration : facts.registrations) {
    if (is_managed_icd_of(registration.file, component.name)) {
      refuse_other_prefix(registration, component, layout);
    } else if (component.is_main() && !is_other_version(registration, component, layout) &&
               !layout.is_user_install() && registration.file != component.package_icd &&
               registration.is_runtime(component.library_prefix)) {
      other_copies.push_back(describe_other_copy(registration, facts));
    }
  }
  return other_copies;
}

void refuse_silent_downgrade(const OtherCopy& other_copy, const Component& component) {
  const auto theirs = Version::parse_leading(other_copy.owner_version.value_or(""));
  if (!component.is_in_store() || !theirs || *theirs <= Version::parse(component.version).value_or(Version()))
    return;
  throw Error("the package {} provides {} {}, which is newer than {}", other_copy.owner, component.title,
              theirs->text(), component.version)
      .hint("to use the packaged one: clbootstrap install {} --from distro", component.name)
      .hint("to build upstream's newest pinned release: clbootstrap install {}@latest --vanilla",
            component.name)
      .hint("to set the newer one aside all the same, pass --conflict disable");
}

void plan_removals(Component& component, const HostFacts& facts) {
  Strings owners;
  for (const auto& hidden : component.set_aside) append_new(owners, Strings{hidden.owner});
  if (facts.packages == nullptr || (owners = facts.packages->inventory().present(owners)).empty()) return;
  if (!facts.may_change_packages()) {
    throw Error("--conflict remove would remove {}, but {} rules that out", listing(owners),
                spelling(facts.package_restriction));
  }
  const Simulation simulation = facts.packages->simulate_removal(owners);
  const Strings others = without(simulation.removed, owners);
  if (!others.empty() || !simulation.added.empty()) {
    throw Error("removing {} would also {} {}", listing(owners), others.empty() ? "install" : "remove",
                listing(others.empty() ? simulation.added : others))
        .hint("--conflict disable sets its registration aside and removes no package");
  }
  const Strings automatic = facts.packages->automatic(owners);
  for (const auto& owner : owners) {
    if (has(component.requested_packages, owner)) {
      // We installed this package, so it is removed with its dependencies, and an uninstall does not restore
      // it.
      component.requested_packages.clear();
      component.added_packages.clear();
    } else if (!has(names_of(component.removed_packages), owner)) {
      component.removed_packages.push_back({owner, has(automatic, owner)});
    }
  }
}

void inherit_conflicts(Component& component, const Component& previous) {
  if (component.conflict == ConflictMode::keep) return;
  component.set_aside = previous.set_aside;
  component.removed_packages = previous.removed_packages;
  std::erase_if(component.set_aside,
                [&](const auto& hidden) { return hidden.file == component.package_icd; });
  std::erase_if(component.removed_packages,
                [&](const auto& removed) { return removed.name == component.package; });
}

}  // namespace

Conflicts settle_conflicts(Component& component, const Component* previous, ConflictMode mode,
                           const InstallLayout& layout, const HostFacts& facts) {
  // Only `keep` is remembered for later commands, since it describes the machine. No package is removed
  // unless this command asks for it.
  const bool was_kept = previous != nullptr && previous->conflict == ConflictMode::keep;
  const ConflictMode usual = was_kept ? ConflictMode::keep : ConflictMode::disable;
  const ConflictMode applied = mode == ConflictMode::unspecified ? usual : mode;
  component.conflict = applied == ConflictMode::keep ? ConflictMode::keep : ConflictMode::disable;
  if (previous != nullptr) inherit_conflicts(component, *previous);

  Conflicts conflicts;
  const std::vector<OtherCopy> other_copies = find_other_copies(component, layout, facts);
  for (const auto& other_copy : other_copies) conflicts.found.push_back(other_copy.description);
  if (applied == ConflictMode::fail && !other_copies.empty()) {
    throw Error("another {} is registered, and --conflict is fail", component.title)
        .quoting(join(conflicts.found, "\n"))
        .hint("--conflict disable sets it aside; --conflict keep leaves both working");
  }
  if (applied == ConflictMode::keep) return conflicts;

  for (const auto& other_copy : other_copies) {
    if (mode == ConflictMode::unspecified) refuse_silent_downgrade(other_copy, component);
    const bool known = std::any_of(component.set_aside.begin(), component.set_aside.end(),
                                   [&](const auto& hidden) { return hidden.file == other_copy.file; });
    if (known) {
      conflicts.returned.push_back(other_copy.file);
    } else {
      component.set_aside.push_back({.file = other_copy.file, .owner = other_copy.owner});
    }
  }
  if (applied == ConflictMode::remove) plan_removals(component, facts);
  return conflicts;
}

}  // namespace clb
