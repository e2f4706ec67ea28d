#include "doctor/checks.hpp"
#include "doctor/library_search.hpp"
#include "doctor/ownership.hpp"
#include "icd/icd_text.hpp"
#include "icd/vendors.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"

namespace clb {
namespace {

bool is_system_wide(const fs::path& icd) {
  return real_path(icd.parent_path()) == real_path(kSystemVendorsFolder);
}

// `what` is the file that cannot be read. Each denying path is reported only once.
Finding* report_denial(CheckContext& context, const char* id, const AccessDenial& denial,
                       const fs::path& what, Severity severity) {
  if (context.blames(denial.path)) return nullptr;
  context.report({id, severity, denial.path,
                  fmt::format("{} cannot read {}: {} has {}. The loader passes it over without a word.",
                              denial.denies_this_user ? "This user" : "Other users", what.string(),
                              denial.path == what ? "it" : denial.path.string(), mode_and_owner(denial.path)),
                  privileged(shell_command({"chmod", "a+rX", denial.path}))});
  return &context.findings.back();
}

// Returns nothing if it cannot be read.
std::optional<std::string> read_checked(CheckContext& context, const fs::path& icd) {
  auto bytes = try_read_file(icd, kIcdLimit);
  const auto denial = find_access_denial(icd);
  if (denial && (denial->denies_this_user || is_system_wide(icd))) {
    Finding* finding = report_denial(context, "icd-unreadable", *denial, icd, Severity::error);
    const Strings names = read_icd_text(bytes.value_or("")).names;
    if (finding != nullptr && denial->path == icd && names.size() == 1)
      finding->repair = context.repair_icd(icd, names.front());
  } else if (std::error_code error; !bytes && fs::is_symlink(icd, error) && !fs::exists(icd, error)) {
    context.report(
        {"icd-stale", Severity::error_if_nothing_works, icd,
         fmt::format("{} is a link to {}, which is gone.", icd.string(), fs::read_symlink(icd).string()),
         disable_command({icd}), "", context.repair_icd(icd, std::nullopt)});
  } else if (!bytes) {
    context.report(
        {"icd-malformed", Severity::error, icd,
         icd.string() + " is not a small text file. It should hold a library's name and nothing else.",
         disable_command({icd})});
  } else if (is_system_wide(icd) && !only_root_can_change(icd)) {
    context.report({"icd-unsafe", Severity::warning, icd,
                    fmt::format("{} has {}. Whoever can change it can run code in every OpenCL program.",
                                icd.string(), mode_and_owner(icd)),
                    privileged(shell_command({"chown", "root:root", icd})) + " && " +
                        privileged(shell_command({"chmod", "644", icd}))});
  }
  return bytes;
}

// Returns the library that was meant, if any was.
std::string check_text(CheckContext& context, const DriverSource& source, const std::string& bytes) {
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
  // A file with several names gets no repair, since rewriting it would lose all but one.
  if (text.names.size() <= 1)
    finding.repair = context.repair_icd(source.icd, meant.empty() ? std::nullopt : std::optional(meant));
  context.report(finding);
  return meant;
}

// Searches for a library whose bare name the dynamic linker does not find. Returns its path, or an empty one.
fs::path check_off_path(CheckContext& context, const Driver& driver) {
  if (contains(driver.name, "/") || driver.source.icd.empty()) return {};
  for (const auto& folder : likely_library_folders(context, driver.kind)) {
    fs::path library = folder / driver.name;
    if (!locate_library(library, {})) continue;
    const fs::path& icd = driver.source.icd;
    context.withdraw_repair(icd);
    context.report(
        {"icd-library-off-path", Severity::error, icd,
         fmt::format("{} names {} with no folder. It is in {}, where the dynamic linker does not find it.",
                     icd.string(), driver.name, folder.string()),
         write_icd_command(icd, library), "",
         fit_to_register(library, icd) ? context.repair_icd(icd, library) : std::nullopt});
    return library;
  }
  return {};
}

void report_stale(CheckContext& context, const Driver& driver) {
  const DriverSource& source = driver.source;
  context.withdraw_repair(source.icd);
  Finding finding{
      source.icd.empty() ? "variable-invalid" : "icd-stale", Severity::error_if_nothing_works,
      source.origin(),
      fmt::format("{} names {}{}, which {}.", source.origin(), driver.name,
                  driver.kind != nullptr ? " (" + driver.kind->title + ")" : "",
                  contains(driver.name, "/") ? "does not exist" : "the dynamic linker cannot find"),
      disable_command(source)};
  const std::string package = package_owning(source.icd, context.target.packages);
  const bool installed = !package.empty() && context.target.packages->inventory().versions.contains(package);
  if (installed) {
    finding.fix = context.reinstall_command(driver);
  } else if (!source.icd.empty() && (driver.kind == nullptr || driver.kind->replaceable)) {
    // Another vendor's file gets no repair. In a container, for example, a GPU's library appears only when it
    // is started with a GPU.
    finding.repair = context.repair_icd(source.icd, std::nullopt);
  }
  if (!package.empty() && !installed)
    finding.message += " The removed package " + package + " left it behind.";
  context.report(finding);
}

// Returns whether there is a library to try.
bool find_library(CheckContext& context, Driver& driver) {
  driver.library = locate_library(driver.name, context.environment).value_or("");
  driver.kind = recognise_runtime(driver.name, driver.library);
  const fs::path file = driver.library.empty() ? fs::path(driver.name) : driver.library;
  const auto denial = file.is_absolute() ? find_access_denial(file) : std::nullopt;
  if (denial &&
      (denial->denies_this_user || (!driver.library.empty() && is_system_wide(driver.source.icd)))) {
    report_denial(context, "library-unreadable", *denial, file,
                  denial->denies_this_user ? Severity::error : Severity::warning);
    return !denial->denies_this_user;
  }
  if (!driver.library.empty()) return true;
  if (const fs::path found = check_off_path(context, driver); !found.empty()) {
    driver.name = found;
    driver.library = real_path(found);
    return true;
  }
  report_stale(context, driver);
  return false;
}

// When two files name one library, the one with the lower rank is reported as the duplicate.
int rank_of(const CheckContext& context, const fs::path& icd) {
  if (has_managed_icd_name(icd)) return 3;
  if (!package_owning(icd, context.target.packages).empty()) return 2;
  return fs::is_symlink(icd) ? 0 : 1;
}

void add_driver(CheckContext& context, Driver driver) {
  const auto duplicate = std::ranges::find(context.drivers, driver.library, &Driver::library);
  if (duplicate == context.drivers.end()) return context.drivers.push_back(driver);
  if (driver.source.icd.empty() || duplicate->source.icd.empty()) return;
  if (std::pair(rank_of(context, driver.source.icd), duplicate->source.icd) >
      std::pair(rank_of(context, duplicate->source.icd), driver.source.icd)) {
    std::swap(driver, *duplicate);
  }
  const fs::path& spare = driver.source.icd;
  // Other findings on the duplicate no longer matter.
  std::erase_if(context.findings, [&](const Finding& finding) { return finding.culprit == spare; });
  context.report({"icd-duplicate", Severity::warning, spare,
                  fmt::format("{} names the same library as {}, so ocl-icd lists its platform twice.",
                              spare.string(), duplicate->source.icd.string()),
                  disable_command(driver.source), "", context.repair_icd(spare, std::nullopt)});
}

}  // namespace

void check_icd_files(CheckContext& context) {
  const fs::path& folder = context.icd_list.folder;
  if (const auto denial = find_access_denial(folder);
      denial && (denial->denies_this_user || is_system_wide(folder / "")))
    report_denial(context, "icd-unreadable", *denial, folder, Severity::error);
  for (const auto& source : context.icd_list.sources) {
    if (std::ranges::any_of(context.explained_icds,
                            [&](const auto& file) { return real_path(file) == real_path(source.icd); }))
      continue;
    Driver driver{source, source.library_name};
    if (!source.icd.empty()) {
      const auto bytes = read_checked(context, source.icd);
      driver.name = bytes ? check_text(context, source, *bytes) : "";
    }
    if (!driver.name.empty() && find_library(context, driver)) add_driver(context, driver);
  }
}

}  // namespace clb
