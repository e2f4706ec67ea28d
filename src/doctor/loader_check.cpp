#include "doctor/checks.hpp"
#include "icd/vendors.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"
#include "os/process.hpp"
#include "os/shared_library.hpp"

namespace clb {
namespace {

bool is_distribution_library(const fs::path& file) {
  return file.string().starts_with("/usr/lib") || file.string().starts_with("/lib");
}

// The name under which Debian's alternatives choose the file that this link leads to. Empty if they do not.
std::string alternative_behind(fs::path link) {
  constexpr int kMostLinks = 8;
  for (int count = 0; count < kMostLinks && fs::is_symlink(link); ++count) {
    if (link.parent_path() == "/etc/alternatives") return link.filename();
    link = (link.parent_path() / fs::read_symlink(link)).lexically_normal();
  }
  return "";
}

// The one that programs would get if nothing were put in front of it, or in its place. Empty if there is
// none.
fs::path distribution_loader() {
  std::vector<fs::path> files;
  for (const auto& [name, file] : linker_cache()) {
    if (name == kLoaderName) files.push_back(file);
  }
  append_new(files, matching_paths({"/usr/lib/*-linux-gnu/libOpenCL.so.1.*", "/usr/lib64/libOpenCL.so.1.*"}));
  for (const auto& file : files) {
    if (is_distribution_library(real_path(file)) && read_loader_rules(file).reads_icd_files)
      return real_path(file);
  }
  return {};
}

std::string loader_package_command(const Examination& exam) {
  const LoaderPackage* package = exam.loader_package();
  if (package == nullptr) return exam.patient.command + " install pocl";
  const auto installed = exam.patient.packages->inventory().provider_of(package->package);
  return installed ? privileged(exam.remedies().reinstall + " " + *installed)
                   : exam.install_command({package->package});
}

// Empty if the alternatives offer no real loader.
std::string better_alternative_command(const std::string& name) {
  if (!find_program("update-alternatives", kSystemPath)) return "";
  for (const auto& file :
       lines(run({.argv = {"update-alternatives", "--list", name}, .environment = clean_environment()})
                 .output)) {
    if (read_loader_rules(file).reads_icd_files)
      return privileged(shell_command({"update-alternatives", "--set", name, file}));
  }
  return "";
}

struct Placement {
  std::string culprit;
  std::string undo;
};

// What puts a loader in front of the distribution's.
Placement placement_of(const fs::path& loader, const Examination& exam) {
  const Environment& environment = exam.environment;
  const auto holds_it = [&](const fs::path& folder) { return real_path(folder / kLoaderName) == loader; };
  const auto value = [&](const char* name) { return environment.contains(name) ? environment.at(name) : ""; };
  for (const auto& file : words(replace_all(value("LD_PRELOAD"), ":", " "))) {
    if (locate_library(file, environment) == loader) return {"LD_PRELOAD", "unset LD_PRELOAD"};
  }
  Strings folders = split(value("LD_LIBRARY_PATH"), ':');
  if (std::erase_if(folders, holds_it) > 0) {
    return {"LD_LIBRARY_PATH", trim(join(folders, "")).empty()
                                   ? "unset LD_LIBRARY_PATH"
                                   : "export LD_LIBRARY_PATH=" + shell_quote(join(folders, ":"))};
  }
  // The file is probably a package's, and may be the only loader, so it is left where it is.
  const fs::path usual = distribution_loader();
  const fs::path by_soname = usual.parent_path() / kLoaderName;
  const std::string overtake =
      usual.empty()
          ? loader_package_command(exam)
          : "export LD_PRELOAD=" + shell_quote((real_path(by_soname) == usual ? by_soname : usual).string());
  for (const auto& [name, file] : linker_cache()) {
    const std::string alternative =
        name == kLoaderName && real_path(file) == loader ? alternative_behind(file) : "";
    if (alternative.empty()) continue;
    const std::string better = better_alternative_command(alternative);
    return {"the alternative " + alternative, better.empty() ? overtake : better};
  }
  if (!usual.empty() && real_path(by_soname) == loader) {
    return {"the link " + by_soname.string(),
            privileged(shell_command({"ln", "-sf", usual.filename(), by_soname}), by_soname)};
  }
  for (const auto& file : matching_paths({"/etc/ld.so.conf", "/etc/ld.so.conf.d/*.conf"})) {
    if (std::ranges::any_of(lines(try_read_file(file).value_or("")), holds_it)) return {file, overtake};
  }
  return {"the dynamic linker's search order", overtake};
}

// Runs the loader with nothing to load.
Survey start_loader(ProbeOptions options) {
  return survey_platforms(Isolation(std::move(options), {}).options());
}

void report_missing_loader(Examination& exam) {
  exam.report({"loader-missing", Severity::error, kLoaderName,
               "There is no libOpenCL.so.1, the loader, so no OpenCL program can start.",
               loader_package_command(exam)});
}

void use_instead(Examination& exam, const fs::path& usual) {
  exam.loader = usual;
  exam.loader_replaced = !usual.empty();
}

void report_broken_loader(Examination& exam, const ProbeFailure& failure, const fs::path& usual) {
  if (!usual.empty() || !is_distribution_library(exam.loader)) {
    const Placement placement = placement_of(exam.loader, exam);
    exam.report({"loader-broken", Severity::error, exam.loader,
                 fmt::format("Programs cannot start with the loader {}, which {} puts in front.",
                             exam.loader.string(), placement.culprit),
                 placement.undo, failure.log});
    return use_instead(exam, usual);
  }
  const Strings names =
      exam.blame_variables([](const ProbeOptions& options) { return !start_loader(options).failure; });
  if (!names.empty()) {
    return exam.report({"variable-breaks-runtime", Severity::error, join(names, " "),
                        fmt::format("No OpenCL program can start with {}.",
                                    settings_text(names, exam.patient.options.environment)),
                        unset_command(names), failure.log});
  }
  exam.report(
      {"loader-broken", Severity::error, exam.loader,
       fmt::format("Programs cannot start with the loader {}: {}.", exam.loader.string(), failure.message),
       exam.reinstall_command({.library = exam.loader}), failure.log});
  exam.loader.clear();
}

void report_stub(Examination& exam, const fs::path& usual) {
  const Placement placement = placement_of(exam.loader, exam);
  exam.report({"loader-stub", Severity::error, exam.loader,
               fmt::format("Through {}, programs get {} as their loader. It reads no .icd file and offers no "
                           "device: such a stub is only for linking.",
                           placement.culprit, exam.loader.string()),
               placement.undo});
  use_instead(exam, usual);
}

// Lets both loaders list what they can.
void compare_loaders(Examination& exam, const Survey& started, const fs::path& usual) {
  const fs::path front = exam.loader;
  const Placement placement = placement_of(front, exam);
  const std::string situation =
      fmt::format("{} puts the loader {} in front of {}", placement.culprit, front.string(), usual.string());
  const LoaderRules rules = read_loader_rules(front);
  const bool elsewhere =
      rules.steerable() && real_path(rules.default_folder) != real_path(kSystemVendorsFolder);
  const ProbeOptions with_front = exam.options();
  const Survey seen = survey_platforms(with_front);
  use_instead(exam, usual);
  const Survey possible = survey_platforms(exam.options());
  Strings hidden;
  for (const auto& platform : possible.platforms) {
    if (platform.devices.empty() ||
        std::ranges::count(seen.platforms, platform.library, &Platform::library) > 0)
      continue;
    // If it reads the same folder and can load the driver, a file or a variable is at fault, as it will be
    // told.
    if (elsewhere || !rules.steerable() ||
        survey_platforms(Isolation(with_front, {platform.library}).options()).platforms.empty())
      hidden.push_back(platform.name);
  }
  if (!hidden.empty() && !possible.failure) {
    const bool useless = seen.failure || seen.device_count() == 0;
    exam.report({"loader-shadowed", useless ? Severity::error : Severity::warning, front,
                 fmt::format("{}. It {}does not list {}.", situation,
                             elsewhere ? "reads " + rules.default_folder.string() + ", and so " : "",
                             listing(hidden)),
                 elsewhere && useless ? fmt::format("export OCL_ICD_VENDORS={}/", kSystemVendorsFolder)
                                      : placement.undo});
    if (useless) return;
  }
  exam.loader = front;
  exam.loader_replaced = false;
  const std::string offered = started.loader_properties.value("api_version", "");
  if (offered < possible.loader_properties.value("api_version", "") ||
      contains(started.messages, "no version information available")) {
    exam.report(
        {"loader-outdated", Severity::warning, front,
         fmt::format("{}. It has the functions of OpenCL {}{}; programs built with a newer one may not "
                     "start.",
                     situation, offered,
                     contains(started.messages, "no version") ? ", and no symbol versions" : ""),
         placement.undo, last_lines(started.messages, 1)});
  } else if (hidden.empty()) {
    exam.report({"loader-in-front", Severity::note, front, situation + ". It hides no device."});
  }
}

}  // namespace

void check_loader(Examination& exam) {
  const Survey started = start_loader(exam.options());
  exam.loader =
      started.loader.empty() ? locate_library(kLoaderName, exam.environment).value_or("") : started.loader;
  if (exam.loader.empty()) {
    report_missing_loader(exam);
  } else {
    fs::path usual = distribution_loader();
    if (usual == exam.loader) usual.clear();
    // A loader that cannot be pointed elsewhere has loaded the drivers, and those may be what failed.
    const LoaderRules rules = read_loader_rules(exam.loader);
    if (!started.loader.empty() && !rules.reads_icd_files && started.device_count() == 0) {
      report_stub(exam, usual);
    } else if (started.failure && (rules.steerable() || started.loader.empty())) {
      report_broken_loader(exam, *started.failure, usual);
    } else if (!usual.empty()) {
      compare_loaders(exam, started, usual);
    }
  }
  // With none, the .icd files are read as the distributions' usual loader would.
  exam.rules = exam.loader.empty() ? LoaderRules{true, kSystemVendorsFolder, {"OCL_ICD_VENDORS"}}
                                   : read_loader_rules(exam.loader);
}

}  // namespace clb
