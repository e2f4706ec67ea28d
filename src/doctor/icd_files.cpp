#include "doctor/checks.hpp"
#include "doctor/library_search.hpp"
#include "doctor/ownership.hpp"
#include "icd/icd_text.hpp"
#include "icd/vendors.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"

namespace clb {
namespace {

bool is_for_everyone(const fs::path& icd) {
  return real_path(icd.parent_path()) == real_path(kSystemVendorsFolder);
}

// `what` is the file that the barrier hides. Each barrier is reported once.
Finding* report_barrier(Examination& exam, const char* id, const Barrier& barrier, const fs::path& what,
                        Severity severity) {
  if (exam.blames(barrier.path)) return nullptr;
  exam.report({id, severity, barrier.path,
               fmt::format("{} cannot read {}: {} has {}. The loader passes it over without a word.",
                           barrier.stops_us ? "This user" : "Other users", what.string(),
                           barrier.path == what ? "it" : barrier.path.string(), mode_and_owner(barrier.path)),
               privileged(shell_command({"chmod", "a+rX", barrier.path}))});
  return &exam.findings.back();
}

// Nothing if it cannot be read.
std::optional<std::string> read_checked(Examination& exam, const fs::path& icd) {
  auto bytes = try_read_file(icd, kIcdLimit);
  const auto barrier = barrier_to(icd);
  if (barrier && (barrier->stops_us || is_for_everyone(icd))) {
    Finding* finding = report_barrier(exam, "icd-unreadable", *barrier, icd, Severity::error);
    const Strings names = read_icd_text(bytes.value_or("")).names;
    if (finding != nullptr && barrier->path == icd && names.size() == 1)
      finding->repair = exam.repair_icd(icd, names.front());
  } else if (std::error_code error; !bytes && fs::is_symlink(icd, error) && !fs::exists(icd, error)) {
    exam.report(
        {"icd-stale", Severity::error_if_nothing_works, icd,
         fmt::format("{} is a link to {}, which is gone.", icd.string(), fs::read_symlink(icd).string()),
         disable_command({icd}), "", exam.repair_icd(icd, std::nullopt)});
  } else if (!bytes) {
    exam.report(
        {"icd-malformed", Severity::error, icd,
         icd.string() + " is not a small text file. It should hold a library's name and nothing else.",
         disable_command({icd})});
  } else if (is_for_everyone(icd) && !only_root_can_change(icd)) {
    exam.report({"icd-unsafe", Severity::warning, icd,
                 fmt::format("{} has {}. Whoever can change it can run code in every OpenCL program.",
                             icd.string(), mode_and_owner(icd)),
                 privileged(shell_command({"chown", "root:root", icd})) + " && " +
                     privileged(shell_command({"chmod", "644", icd}))});
  }
  return bytes;
}

// Returns the library that was meant, if any was.
std::string check_text(Examination& exam, const DriverSource& source, const std::string& bytes) {
  const IcdText text = read_icd_text(bytes);
  std::string meant = text.names.empty() ? "" : text.names.front();
  if (!meant.empty() && name_as_read(bytes, true) == meant && name_as_read(bytes, false) == meant)
    return meant;
  const bool works_here = source.library_name == meant;
  Finding finding{
      "icd-malformed",
      meant.empty() ? Severity::error_if_nothing_works
      : works_here  ? Severity::warning
                    : Severity::error,
      source.icd,
      fmt::format("{} has {}. {}", source.icd.string(), listing(text.flaws),
                  meant.empty() ? "It registers nothing."
                  : works_here
                      ? "This loader reads only the first line, but the Khronos loader takes the whole "
                        "file for the library's name."
                      : "The loader takes the text as it stands for the library's name, and finds none."),
      meant.empty() ? disable_command(source) : write_icd_command(source.icd, meant),
      "its bytes: " + visible_bytes(bytes)};
  // Of several names, a rewrite would lose all but one.
  if (text.names.size() <= 1)
    finding.repair = exam.repair_icd(source.icd, meant.empty() ? std::nullopt : std::optional(meant));
  exam.report(finding);
  return meant;
}

// For a bare name that the dynamic linker does not find. Returns where the library is, if anywhere.
fs::path check_off_path(Examination& exam, const Driver& driver) {
  if (contains(driver.name, "/") || driver.source.icd.empty()) return {};
  for (const auto& folder : likely_library_folders(exam, driver.kind)) {
    fs::path library = folder / driver.name;
    if (!locate_library(library, {})) continue;
    const fs::path& icd = driver.source.icd;
    exam.withdraw_repair(icd);
    exam.report(
        {"icd-library-off-path", Severity::error, icd,
         fmt::format("{} names {} with no folder. It is in {}, where the dynamic linker does not find it.",
                     icd.string(), driver.name, folder.string()),
         write_icd_command(icd, library), "",
         fit_to_register(library, icd) ? exam.repair_icd(icd, library) : std::nullopt});
    return library;
  }
  return {};
}

void report_stale(Examination& exam, const Driver& driver) {
  const DriverSource& source = driver.source;
  exam.withdraw_repair(source.icd);
  Finding finding{
      source.icd.empty() ? "variable-invalid" : "icd-stale", Severity::error_if_nothing_works,
      source.origin(),
      fmt::format("{} names {}{}, which {}.", source.origin(), driver.name,
                  driver.kind != nullptr ? " (" + driver.kind->title + ")" : "",
                  contains(driver.name, "/") ? "does not exist" : "the dynamic linker cannot find"),
      disable_command(source)};
  const std::string package = package_owning(source.icd, exam.patient.packages);
  const bool installed = !package.empty() && exam.patient.packages->inventory().versions.contains(package);
  if (installed) {
    finding.fix = exam.reinstall_command(driver);
  } else if (!source.icd.empty() && (driver.kind == nullptr || driver.kind->replaceable)) {
    // Not another vendor's: a container's GPU library, for one, appears only when it is started with a GPU.
    finding.repair = exam.repair_icd(source.icd, std::nullopt);
  }
  if (!package.empty() && !installed)
    finding.message += " The removed package " + package + " left it behind.";
  exam.report(finding);
}

// Returns whether there is a library to try.
bool find_library(Examination& exam, Driver& driver) {
  driver.library = locate_library(driver.name, exam.environment).value_or("");
  driver.kind = recognise_runtime(driver.name, driver.library);
  const fs::path file = driver.library.empty() ? fs::path(driver.name) : driver.library;
  const auto barrier = file.is_absolute() ? barrier_to(file) : std::nullopt;
  if (barrier && (barrier->stops_us || (!driver.library.empty() && is_for_everyone(driver.source.icd)))) {
    report_barrier(exam, "library-unreadable", *barrier, file,
                   barrier->stops_us ? Severity::error : Severity::warning);
    return !barrier->stops_us;
  }
  if (!driver.library.empty()) return true;
  if (const fs::path found = check_off_path(exam, driver); !found.empty()) {
    driver.name = found;
    driver.library = real_path(found);
    return true;
  }
  report_stale(exam, driver);
  return false;
}

// Of two files that name one library, the one with the lower rank goes.
int rank_of(const Examination& exam, const fs::path& icd) {
  if (has_own_icd_name(icd)) return 3;
  if (!package_owning(icd, exam.patient.packages).empty()) return 2;
  return fs::is_symlink(icd) ? 0 : 1;
}

void add_driver(Examination& exam, Driver driver) {
  const auto twin = std::ranges::find(exam.drivers, driver.library, &Driver::library);
  if (twin == exam.drivers.end()) return exam.drivers.push_back(driver);
  if (driver.source.icd.empty() || twin->source.icd.empty()) return;
  if (std::pair(rank_of(exam, driver.source.icd), twin->source.icd) >
      std::pair(rank_of(exam, twin->source.icd), driver.source.icd)) {
    std::swap(driver, *twin);
  }
  const fs::path& spare = driver.source.icd;
  // What else is wrong with it no longer matters.
  std::erase_if(exam.findings, [&](const Finding& finding) { return finding.culprit == spare; });
  exam.report({"icd-duplicate", Severity::warning, spare,
               fmt::format("{} names the same library as {}, so ocl-icd lists its platform twice.",
                           spare.string(), twin->source.icd.string()),
               disable_command(driver.source), "", exam.repair_icd(spare, std::nullopt)});
}

}  // namespace

void check_icd_files(Examination& exam) {
  const fs::path& folder = exam.view.folder;
  if (const auto barrier = barrier_to(folder); barrier && (barrier->stops_us || is_for_everyone(folder / "")))
    report_barrier(exam, "icd-unreadable", *barrier, folder, Severity::error);
  for (const auto& source : exam.view.sources) {
    if (std::ranges::any_of(exam.explained,
                            [&](const auto& file) { return real_path(file) == real_path(source.icd); }))
      continue;
    Driver driver{source, source.library_name};
    if (!source.icd.empty()) {
      const auto bytes = read_checked(exam, source.icd);
      driver.name = bytes ? check_text(exam, source, *bytes) : "";
    }
    if (!driver.name.empty() && find_library(exam, driver)) add_driver(exam, driver);
  }
}

}  // namespace clb
