#include "ops/switch/registrations.hpp"

#include "icd/placement.hpp"
#include "os/files.hpp"
#include "os/trust.hpp"
#include "plan/origin.hpp"

namespace clb {
namespace {

std::vector<fs::path> managed_files_of(const InstallLayout& layout, const Component& component) {
  if (!component.is_runtime()) return {};
  std::vector<fs::path> files{layout.prefix.private_vendors() / managed_icd_name(component.name)};
  if (component.is_in_store()) append_new(files, std::vector{layout.registration_of(component)});
  return files;
}

// `leaving` lists other vendors' files that are about to be set aside.
fs::path last_place_for(const fs::path& file, const Component& component, const Strings& leaving,
                        Reporter& reporter) {
  const bool was_registered = path_exists(file);
  fs::path place = place_last(file.parent_path(), component.name, leaving);
  if (was_registered && place != file) {
    reporter.note(fmt::format("{} is now {}, so that loaders list it after the other vendors' files",
                              file.string(), place.filename().string()));
  }
  return place;
}

void register_component(const InstallLayout& layout, const Component& component, const Strings& leaving,
                        Reporter& reporter) {
  for (fs::path file : managed_files_of(layout, component)) {
    make_trusted_folders(file.parent_path());
    if (!component.is_in_store()) {
      // It is a symlink to the package's .icd, so that it follows the package's upgrades.
      remove_durably(temporary_name(file));
      fs::create_symlink(layout.registration_of(component), temporary_name(file));
      rename_durably(temporary_name(file), file);
      continue;
    }
    if (file.parent_path() != layout.prefix.private_vendors())
      file = last_place_for(file, component, leaving, reporter);
    if (const IcdOverride wanted{file, icd_bytes_for(layout.prefix.library_of(component))};
        !is_applied(wanted)) {
      const bool is_disk_full =
          fs::is_regular_file(fs::symlink_status(file)) && !has_free_space(file, kIcdLimit);
      (is_disk_full ? overwrite_in_place : write_durably)(file, *wanted.bytes);
    }
  }
}

void unregister_component(const InstallLayout& layout, const Component& component, const Component* successor,
                          Reporter& reporter) {
  for (const auto& file : managed_files_of(layout, component)) {
    remove_durably(temporary_name(file));
    if (successor != nullptr && has(managed_files_of(layout, *successor), file)) continue;
    const auto library =
        is_within(file, layout.prefix.private_vendors()) ? std::nullopt : read_registration(file).library;
    if (library && !is_within(*library, fs::weakly_canonical(layout.prefix.store()))) {
      reporter.warn(
          fmt::format("{} has been changed to name {}; it stays", file.string(), library->string()));
    } else {
      remove_durably(file);
    }
  }
}

// While a file was set aside, its package may have been purged or upgraded.
void catch_up_with_package(const IcdOverride& applied, PackageQueries* packages, Reporter& reporter) {
  const fs::path original = set_aside_name(applied.file);
  if (applied.owner.empty() || packages == nullptr || !path_exists(original) || path_exists(applied.file))
    return;
  // dpkg leaves a new version of a missing conffile under this name.
  const fs::path upgraded = applied.file + ".dpkg-dist";
  if (!packages->owner_of(applied.file)) {
    reporter.note(fmt::format("{} is not put back: its package, {}, has been removed since", applied.file,
                              applied.owner));
    remove_durably(original);
  } else if (path_exists(upgraded) && !read_registration(original).library) {
    reporter.note(
        fmt::format("{} has been upgraded since; its new {} is put in place", applied.owner, applied.file));
    rename_durably(upgraded, original);
  }
}

}  // namespace

void move_registrations(const InstallLayout& layout, const Generation& from, const Generation& to,
                        const Strings& drifted, PackageQueries* packages, Reporter& reporter) {
  const auto before = from.overrides();
  const auto after = to.overrides();
  const auto our_bytes = [&](const std::string& file) {
    Strings known;
    for (const auto* overrides : {&before, &after}) {
      if (overrides->contains(file) && overrides->at(file).bytes) known.push_back(*overrides->at(file).bytes);
    }
    return known;
  };
  const auto apply_overrides = [&](bool with_bytes) {
    for (const auto& [file, wanted] : after) {
      const bool settled = before.contains(file) && before.at(file) == wanted && !has(drifted, file);
      if (settled || wanted.bytes.has_value() != with_bytes) continue;
      make_folders(fs::path(file).parent_path());
      apply_override(wanted, our_bytes(file));
    }
  };

  for (const auto& [file, applied] : before) {
    if (after.contains(file)) continue;
    catch_up_with_package(applied, packages, reporter);
    if (revert_override(file, our_bytes(file)) == RevertResult::kept_theirs) {
      reporter.warn(fmt::format("{} has been changed by someone else since; their version stays", file));
    }
  }
  // Writing a file may change its place in readdir's order, so ours are placed afterwards.
  apply_overrides(true);
  Strings leaving;
  for (const auto& [file, wanted] : after) {
    if (!wanted.bytes) leaving.push_back(file);
  }
  for (const auto& component : to.components) register_component(layout, component, leaving, reporter);
  apply_overrides(false);
  for (const auto& component : from.components)
    unregister_component(layout, component, to.find(component.name), reporter);
  for (const auto& file : placement_leftovers(layout.vendors)) remove_durably(file);
}

}  // namespace clb
