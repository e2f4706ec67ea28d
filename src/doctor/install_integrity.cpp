#include "base/error.hpp"
#include "bundle/cache.hpp"
#include "doctor/checks.hpp"
#include "doctor/ownership.hpp"
#include "host/cpu.hpp"
#include "icd/vendors.hpp"
#include "ops/proof/known_faults.hpp"
#include "os/files.hpp"
#include "plan/origin.hpp"
#include "store/entries.hpp"

namespace clb {
namespace {

// A file that cannot be read is a finding too.
Strings damage_of_entry(const Prefix& prefix, const std::string& entry) {
  try {
    return entry_damage(prefix, entry, CheckDepth::contents);
  } catch (const std::exception& error) {
    return {error.what()};
  }
}

// Returns whether the build can be run.
bool check_build(CheckContext& context, const InstallLayout& layout, const Component& component) {
  const fs::path folder = layout.prefix.store() / component.entry;
  const auto manifest = entry_manifest(layout.prefix, component.entry);
  const std::string install =
      fmt::format("{} install {}", context.target.command, install_operands(component));
  // check_icd_files will report the folder that cannot be read.
  if (const auto denial = find_access_denial(layout.prefix.library_of(component));
      denial && denial->denies_this_user)
    return true;
  if (const Strings damage = damage_of_entry(layout.prefix, component.entry); !damage.empty()) {
    Finding finding{"install-damaged", Severity::error, folder,
                    fmt::format("The build of {} in {} is damaged: {}.", component.label(), folder.string(),
                                listing(damage, 3)),
                    install + " --rebuild"};
    const auto packed =
        Cache(layout.cache, component.recipe()).find_bundle(component.cache_key, context.reporter);
    if (packed && packed->manifest.entry_name() == component.entry)
      finding.repair = {.bundle = IncomingBundle::of(*packed)};
    context.report(finding);
    return false;
  }
  const Strings lacking = without(manifest->needs.cpu_features, detect_cpu().features);
  if (lacking.empty()) return true;
  context.report({"built-for-another-cpu", Severity::error, folder,
                  fmt::format("{} was built for the CPU {}, and this one lacks {}. Programs die of SIGILL.",
                              component.label(), manifest->built.cpu.text(), listing(lacking, 6)),
                  install + " --cpu portable"});
  return false;
}

void check_known_faults(CheckContext& context, const InstallLayout& layout, const Component& component) {
  const auto faults = known_faults_of(component, layout.prefix);
  if (!faults) return;
  const bool repairable = faults->rebuild_fixes_it;
  context.report(
      {"known-faults", repairable ? Severity::warning : Severity::note,
       !component.is_in_store() ? component.package : (layout.prefix.store() / component.entry).string(),
       faults->sentence,
       repairable ? fmt::format("{} install {}", context.target.command, component.recipe()) : ""});
}

void check_registration(CheckContext& context, const InstallLayout& layout, const Component& component) {
  if (!component.is_in_store()) {
    if (path_exists(component.package_icd)) return;
    context.report(
        {"install-unregistered", Severity::error, component.package_icd,
         fmt::format("{} is gone, with which the package {} registered {}.", component.package_icd,
                     component.package, component.label()),
         fmt::format("{0} uninstall {1} && {0} install {1}", context.target.command, component.name)});
    return;
  }
  const fs::path library = layout.prefix.library_of(component);
  for (const auto& file : {layout.registration_of(component),
                           layout.prefix.private_vendors() / managed_icd_name(component.name)}) {
    const auto denial = find_access_denial(file.parent_path());
    if ((denial && denial->denies_this_user) || is_applied({file, icd_bytes_for(library)})) continue;
    context.report({.id = "install-unregistered",
                    .culprit = file,
                    .message = fmt::format(
                        "{}, which registers {}, {}.", file.string(), component.label(),
                        path_exists(file) ? "has been changed (" + mode_and_owner(file) + ")" : "is gone"),
                    .fix = write_icd_command(file, library),
                    .repair = Repair{.drifted = layout.registration_of(component)}});
    context.explained_icds.push_back(file);
    return;
  }
}

void check_set_aside(CheckContext& context, const Component& component) {
  for (const auto& hidden : component.set_aside) {
    // The name may have been given to another vendor's driver since.
    if (!read_registration(hidden.file).is_runtime(component.library_prefix)) continue;
    context.report(
        {.id = "set-aside-returned",
         .severity = Severity::warning,
         .culprit = hidden.file,
         .message = fmt::format("{} was set aside for {}, and is back{}. Programs may get either runtime.",
                                hidden.file, component.label(),
                                hidden.owner.empty() ? "" : ", probably with the package " + hidden.owner),
         .fix = disable_command({hidden.file}),
         .repair = Repair{.drifted = hidden.file}});
  }
}

}  // namespace

void check_install_integrity(CheckContext& context) {
  const DiagnosisTarget& target = context.target;
  if (!target.layout) {
    context.report(
        {"state-damaged", Severity::error, "state.json",
         "clbootstrap cannot read its own records: " + target.state_damage +
             ". Registered runtimes go on working, but nothing can be installed, repaired or rolled back.",
         "restore the file from a backup, or see \"Damaged state\" in docs/reference/recovery.md"});
    return;
  }
  const InstallLayout& layout = *target.layout;
  if (path_exists(layout.prefix.journal_file())) {
    context.report({.id = "install-unfinished",
                    .severity = Severity::warning,
                    .culprit = layout.prefix.journal_file(),
                    .message = "A run of clbootstrap is changing the install, or was cut off while it did.",
                    .fix = target.command + " doctor --fix",
                    .repair = Repair{}});
  }
  for (const auto& component : target.generation.components) {
    if (component.is_in_store() && !check_build(context, layout, component))
      append_new(context.explained_icds,
                 std::vector{layout.registration_of(component),
                             layout.prefix.private_vendors() / managed_icd_name(component.name)});
    if (!component.is_runtime()) continue;
    check_known_faults(context, layout, component);
    check_registration(context, layout, component);
    check_set_aside(context, component);
  }
}

}  // namespace clb
