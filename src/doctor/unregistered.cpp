#include "doctor/checks.hpp"
#include "doctor/library_search.hpp"
#include "doctor/ownership.hpp"
#include "icd/icd_text.hpp"
#include "icd/vendors.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "os/shared_library.hpp"

namespace clb {
namespace {

class Search {
 public:
  explicit Search(CheckContext& context) : context_(context), folder_(context.icd_list.folder) {
    // The prefix's vendors folder is only for our runtimes.
    if (folder_.empty() || context.is_private_vendors_folder(folder_)) {
      folder_ = context.rules.default_folder;
    }
    for (const auto& driver : context.drivers) note_known(driver.name, driver.library);
    // Two kinds of runtime count as registered: one that a variable or another loader hides, which has its
    // own finding, and one that we set aside on purpose.
    std::vector<Registration> others = read_registrations(kSystemVendorsFolder);
    for (const auto& component : context.target.generation.runtimes()) {
      kinds_.push_back(recognise_runtime(component.library_prefix + "-"));
      for (const auto& hidden : component.set_aside)
        others.push_back(read_registration(set_aside_name(hidden.file)));
    }
    for (const auto& other : others) {
      if (other.library) note_known(other.library_name, *other.library);
    }
  }

  void try_icd_file(const fs::path& file, const char* id, const std::string& situation,
                    const std::string& name) {
    const Strings names = read_icd_text(try_read_file(file).value_or("")).names;
    if (names.empty()) return;
    // PoCL's .icd may hold a bare name, with the library in the same prefix.
    const fs::path beside = (file.parent_path() / "../../../lib" / names.front()).lexically_normal();
    const bool by_name = locate_library(names.front(), {}).has_value();
    consider({{file}, by_name ? names.front() : beside.string()}, id, situation, name);
  }

  void try_libraries(const KnownRuntime& kind, const std::vector<fs::path>& cached) {
    if (kind.optional_icd || has(kinds_, &kind)) return;
    std::vector<fs::path> files = cached;
    for (const auto& folder : likely_library_folders(context_, &kind)) append_all(files, folder);
    std::erase_if(files, [&](const fs::path& file) { return recognise_runtime(file) != &kind; });
    // A SONAME, such as libx.so.1, is preferred because it survives upgrades.
    std::ranges::stable_sort(files, {},
                             [](const fs::path& file) { return file.stem().extension() != ".so"; });
    for (const auto& file : files) {
      if (has(kinds_, &kind)) return;
      consider({{file}, file}, "driver-unregistered",
               fmt::format("{} is installed as {}, but no .icd file names it", kind.title, file.string()),
               kind.icd);
    }
  }

 private:
  void note_known(const fs::path& name, const fs::path& library) {
    libraries_.push_back(library);
    kinds_.push_back(recognise_runtime(name, library));
  }

  // Appends those files of the folder that belong to a known runtime.
  void append_all(std::vector<fs::path>& files, const fs::path& folder) {
    if (!listed_.contains(folder)) {
      listed_[folder] = list_folder(folder);
      std::erase_if(listed_[folder], [](const fs::path& file) { return recognise_runtime(file) == nullptr; });
    }
    append_new(files, listed_[folder]);
  }

  fs::path free_name(const fs::path& wanted) {
    fs::path file = folder_ / wanted;
    for (int copy = 2; path_exists(file) || path_exists(set_aside_name(file)) || has(taken_, file); ++copy)
      file = folder_ / fmt::format("{}-{}.icd", wanted.stem().string(), copy);
    return taken_.emplace_back(file);
  }

  void consider(Driver driver, const char* id, const std::string& situation, const std::string& icd_name) {
    driver.library = locate_library(driver.name, {}).value_or("");
    if (driver.library.empty() || has(libraries_, driver.library)) return;
    libraries_.push_back(driver.library);
    // Root does not run what any user may have left there.
    if (is_root() && !only_root_can_change(driver.library)) return;
    driver.kind = recognise_runtime(driver.name, driver.library);
    context_.reporter.detail("Trying " + driver.library.string() + ", which is not registered");
    const RegistrationTrial trial = try_adding(context_, driver);
    if (trial == RegistrationTrial::broken) return;

    const std::string device = driver.working.front().devices.front().name;
    Finding finding{id, Severity::error_if_nothing_works, driver.source.icd,
                    fmt::format("{}. Programs do not see its device, {}, which works.", situation, device)};
    if (trial == RegistrationTrial::clashes) {
      finding.severity = Severity::note;
      finding.message += " Leave it so: it clashes with what is registered. A shell can have it alone.";
      finding.fix = "export OCL_ICD_VENDORS=$(mktemp -d)/ && echo " + shell_quote(driver.name) +
                    " >\"$OCL_ICD_VENDORS\"only.icd";
    } else {
      const fs::path icd = free_name(icd_name);
      finding.fix = write_icd_command(icd, driver.name);
      if (fit_to_register(driver.library, icd)) finding.repair = context_.repair_icd(icd, driver.name);
      context_.unregistered.push_back(driver);
    }
    kinds_.push_back(driver.kind);
    context_.report(finding);
  }

  CheckContext& context_;
  // Where a new registration belongs.
  fs::path folder_;
  std::vector<fs::path> libraries_;
  std::vector<const KnownRuntime*> kinds_;
  std::vector<fs::path> taken_;
  std::map<fs::path, std::vector<fs::path>> listed_;
};

}  // namespace

void check_unregistered(CheckContext& context) {
  // If an .icd cannot be read, we cannot tell which drivers are unregistered.
  if (!context.rules.can_be_redirected() ||
      std::ranges::count(context.findings, "icd-unreadable", &Finding::id) > 0) {
    return;
  }
  Search search(context);
  for (const auto& file : list_folder(context.icd_list.folder)) {
    const std::string name = lowercase(file.filename().string());
    if (file.extension() == ".icd" || !(name.ends_with(".icd") || name.ends_with(".icd.txt"))) continue;
    search.try_icd_file(file, "icd-misnamed",
                        "Loaders read only names that end in .icd, and so not " + file.string(),
                        name.substr(0, name.rfind(".icd")) + ".icd");
  }
  for (const auto& file : matching_paths(known_runtimes().stray_icd_files)) {
    if (real_path(file.parent_path()) == real_path(context.icd_list.folder)) continue;
    search.try_icd_file(file, "icd-misplaced",
                        file.string() + " is in a folder that the loader does not read", file.filename());
  }
  std::vector<fs::path> cached;
  for (const auto& [name, file] : linker_cache()) {
    if (recognise_runtime(name) != nullptr) cached.push_back(file);
  }
  for (const auto& kind : known_runtimes().runtimes) search.try_libraries(kind, cached);
}

}  // namespace clb
