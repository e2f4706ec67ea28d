#include "base/error.hpp"
#include "bundle/cache.hpp"
#include "doctor/checks.hpp"
#include "doctor/ownership.hpp"
#include "host/cpu.hpp"
#include "icd/vendors.hpp"
#include "ops/known_faults.hpp"
#include "os/files.hpp"
#include "plan/origin.hpp"
#include "store/entries.hpp"

namespace clb {
namespace {

// A file that cannot be read is a finding too.
Strings damage_of_entry(const Prefix& prefix, const std::string& entry) {
  try {
    return entry_damage(prefix, entry, Scrutiny::contents);
  } catch (const std::exception& error) {
    return {error.what()};
  }
}

// Returns whether the build can be run.
bool check_build(Examination& exam, const Site& site, const Component& component) {
  const fs::path folder = site.prefix.store() / component.entry;
  const auto manifest = entry_manifest(site.prefix, component.entry);
  const std::string install = fmt::format("{} install {}", exam.patient.command, install_operands(component));
  // check_icd_files will name the folder that is closed.
  if (const auto barrier = barrier_to(site.prefix.library_of(component)); barrier && barrier->stops_us)
    return true;
  if (const Strings damage = damage_of_entry(site.prefix, component.entry); !damage.empty()) {
    Finding finding{"install-damaged", Severity::error, folder,
                    fmt::format("The build of {} in {} is damaged: {}.", component.label(), folder.string(),
                                listing(damage, 3)),
                    install + " --rebuild"};
    const auto packed = Cache(site.cache, component.recipe()).find_bundle(component.cache_key, exam.reporter);
    if (packed && packed->manifest.entry_name() == component.entry)
      finding.repair = {.bundle = IncomingBundle::of(*packed)};
    exam.report(finding);
    return false;
  }
  const Strings lacking = without(manifest->needs.cpu_features, detect_cpu().features);
  if (lacking.empty()) return true;
  exam.report({"built-for-another-cpu", Severity::error, folder,
               fmt::format("{} was built for the CPU {}, and this one lacks {}. Programs die of SIGILL.",
                           component.label(), manifest->built.cpu.text(), listing(lacking, 6)),
               install + " --cpu portable"});
  return false;
}

void check_known_faults(Examination& exam, const Site& site, const Component& component) {
  const auto faults = known_faults_of(component, site.prefix);
  if (!faults) return;
  const bool mendable = faults->rebuild_mends;
  exam.report(
      {"known-faults", mendable ? Severity::warning : Severity::note,
       !component.is_in_store() ? component.package : (site.prefix.store() / component.entry).string(),
       faults->sentence,
       mendable ? fmt::format("{} install {}", exam.patient.command, component.recipe()) : ""});
}

void check_own_registration(Examination& exam, const Site& site, const Component& component) {
  if (!component.is_in_store()) {
    if (path_exists(component.package_icd)) return;
    exam.report({"install-unregistered", Severity::error, component.package_icd,
                 fmt::format("{} is gone, with which the package {} registered {}.", component.package_icd,
                             component.package, component.label()),
                 fmt::format("{0} uninstall {1} && {0} install {1}", exam.patient.command, component.name)});
    return;
  }
  const fs::path library = site.prefix.library_of(component);
  for (const auto& file :
       {site.registration_of(component), site.prefix.own_vendors() / own_icd_name(component.name)}) {
    const auto barrier = barrier_to(file.parent_path());
    if ((barrier && barrier->stops_us) || is_in_force({file, icd_bytes_for(library)})) continue;
    exam.report({.id = "install-unregistered",
                 .culprit = file,
                 .message = fmt::format(
                     "{}, which registers {}, {}.", file.string(), component.label(),
                     path_exists(file) ? "has been changed (" + mode_and_owner(file) + ")" : "is gone"),
                 .fix = write_icd_command(file, library),
                 .repair = Repair{.drifted = site.registration_of(component)}});
    exam.explained.push_back(file);
    return;
  }
}

void check_set_aside(Examination& exam, const Component& component) {
  for (const auto& hidden : component.set_aside) {
    // The name may have been given to another vendor's driver since.
    if (!read_registration(hidden.file).is_runtime(component.library_prefix)) continue;
    exam.report(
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

void check_own_install(Examination& exam) {
  const Patient& patient = exam.patient;
  if (!patient.site) {
    exam.report(
        {"state-damaged", Severity::error, "state.json",
         "clbootstrap cannot read its own records: " + patient.state_damage +
             ". Registered runtimes go on working, but nothing can be installed, repaired or rolled back.",
         "restore the file from a backup, or see \"Damaged state\" in docs/reference/recovery.md"});
    return;
  }
  const Site& site = *patient.site;
  if (path_exists(site.prefix.journal_file())) {
    exam.report({.id = "install-unfinished",
                 .severity = Severity::warning,
                 .culprit = site.prefix.journal_file(),
                 .message = "A run of clbootstrap is changing the install, or was cut off while it did.",
                 .fix = patient.command + " doctor --fix",
                 .repair = Repair{}});
  }
  for (const auto& component : patient.generation.components) {
    if (component.is_in_store() && !check_build(exam, site, component))
      append_new(exam.explained, std::vector{site.registration_of(component),
                                             site.prefix.own_vendors() / own_icd_name(component.name)});
    if (!component.is_runtime()) continue;
    check_known_faults(exam, site, component);
    check_own_registration(exam, site, component);
    check_set_aside(exam, component);
  }
}

}  // namespace clb
