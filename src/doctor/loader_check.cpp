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

// Returns the name of the Debian alternative that this link leads through, or an empty text.
std::string alternative_behind(fs::path link) {
  constexpr int kMaxLinks = 8;
  for (int count = 0; count < kMaxLinks && fs::is_symlink(link); ++count) {
    if (link.parent_path() == "/etc/alternatives") return link.filename();
    link = (link.parent_path() / fs::read_symlink(link)).lexically_normal();
  }
  return "";
}

// Returns the loader that programs would get if nothing shadowed or replaced it, or an empty path.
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

std::string loader_package_command(const CheckContext& context) {
  const LoaderPackage* package = context.loader_package();
  if (package == nullptr) return context.target.command + " install pocl";
  const auto installed = context.target.packages->inventory().provider_of(package->package);
  return installed ? privileged(context.remedies().reinstall + " " + *installed)
                   : context.install_command({package->package});
}

// The result is empty if the alternatives offer no real loader.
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

// Finds the setting that puts this loader in front of the distribution's, and the command that undoes it.
Placement placement_of(const fs::path& loader, const CheckContext& context) {
  const Environment& environment = context.environment;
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
          ? loader_package_command(context)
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
Enumeration start_loader(ProbeOptions options) {
  return enumerate_platforms(IsolatedVendors(std::move(options), {}).options());
}

void report_missing_loader(CheckContext& context) {
  context.report({"loader-missing", Severity::error, kLoaderName,
                  "There is no libOpenCL.so.1, the loader, so no OpenCL program can start.",
                  loader_package_command(context)});
}

void use_instead(CheckContext& context, const fs::path& usual) {
  context.loader = usual;
  context.loader_replaced = !usual.empty();
}

void report_broken_loader(CheckContext& context, const ProbeFailure& failure, const fs::path& usual) {
  if (!usual.empty() || !is_distribution_library(context.loader)) {
    const Placement placement = placement_of(context.loader, context);
    context.report({"loader-broken", Severity::error, context.loader,
                    fmt::format("Programs cannot start with the loader {}, which {} puts in front.",
                                context.loader.string(), placement.culprit),
                    placement.undo, failure.log});
    return use_instead(context, usual);
  }
  const Strings names =
      context.blame_variables([](const ProbeOptions& options) { return !start_loader(options).failure; });
  if (!names.empty()) {
    return context.report({"variable-breaks-runtime", Severity::error, join(names, " "),
                           fmt::format("No OpenCL program can start with {}.",
                                       settings_text(names, context.target.options.environment)),
                           unset_command(names), failure.log});
  }
  context.report(
      {"loader-broken", Severity::error, context.loader,
       fmt::format("Programs cannot start with the loader {}: {}.", context.loader.string(), failure.message),
       context.reinstall_command({.library = context.loader}), failure.log});
  context.loader.clear();
}

void report_stub(CheckContext& context, const fs::path& usual) {
  const Placement placement = placement_of(context.loader, context);
  context.report(
      {"loader-stub", Severity::error, context.loader,
       fmt::format("Through {}, programs get {} as their loader. It reads no .icd file and offers no "
                   "device: such a stub is only for linking.",
                   placement.culprit, context.loader.string()),
       placement.undo});
  use_instead(context, usual);
}

// Enumerates the platforms through both loaders, and reports what the one in front hides.
void compare_loaders(CheckContext& context, const Enumeration& started, const fs::path& usual) {
  const fs::path front = context.loader;
  const Placement placement = placement_of(front, context);
  const std::string situation =
      fmt::format("{} puts the loader {} in front of {}", placement.culprit, front.string(), usual.string());
  const LoaderRules rules = read_loader_rules(front);
  const bool elsewhere =
      rules.can_be_redirected() && real_path(rules.default_folder) != real_path(kSystemVendorsFolder);
  const ProbeOptions with_front = context.options();
  const Enumeration seen = enumerate_platforms(with_front);
  use_instead(context, usual);
  const Enumeration possible = enumerate_platforms(context.options());
  Strings hidden;
  for (const auto& platform : possible.platforms) {
    if (platform.devices.empty() ||
        std::ranges::count(seen.platforms, platform.library, &Platform::library) > 0)
      continue;
    // If the loader reads the same folder and can load the driver, a file or a variable is at fault. A later
    // check reports that.
    if (elsewhere || !rules.can_be_redirected() ||
        enumerate_platforms(IsolatedVendors(with_front, {platform.library}).options()).platforms.empty())
      hidden.push_back(platform.name);
  }
  if (!hidden.empty() && !possible.failure) {
    const bool useless = seen.failure || seen.device_count() == 0;
    context.report({"loader-shadowed", useless ? Severity::error : Severity::warning, front,
                    fmt::format("{}. It {}does not list {}.", situation,
                                elsewhere ? "reads " + rules.default_folder.string() + ", and so " : "",
                                listing(hidden)),
                    elsewhere && useless ? fmt::format("export OCL_ICD_VENDORS={}/", kSystemVendorsFolder)
                                         : placement.undo});
    if (useless) return;
  }
  context.loader = front;
  context.loader_replaced = false;
  const std::string offered = started.loader_properties.value("api_version", "");
  if (offered < possible.loader_properties.value("api_version", "") ||
      contains(started.messages, "no version information available")) {
    context.report(
        {"loader-outdated", Severity::warning, front,
         fmt::format("{}. It has the functions of OpenCL {}{}; programs built with a newer one may not "
                     "start.",
                     situation, offered,
                     contains(started.messages, "no version") ? ", and no symbol versions" : ""),
         placement.undo, last_lines(started.messages, 1)});
  } else if (hidden.empty()) {
    context.report({"loader-in-front", Severity::note, front, situation + ". It hides no device."});
  }
}

}  // namespace

void check_loader(CheckContext& context) {
  const Enumeration started = start_loader(context.options());
  context.loader =
      started.loader.empty() ? locate_library(kLoaderName, context.environment).value_or("") : started.loader;
  if (context.loader.empty()) {
    report_missing_loader(context);
  } else {
    fs::path usual = distribution_loader();
    if (usual == context.loader) usual.clear();
    // A loader that cannot be pointed at an empty folder has loaded the drivers, so the failure may be
    // theirs.
    const LoaderRules rules = read_loader_rules(context.loader);
    if (!started.loader.empty() && !rules.reads_icd_files && started.device_count() == 0) {
      report_stub(context, usual);
    } else if (started.failure && (rules.can_be_redirected() || started.loader.empty())) {
      report_broken_loader(context, *started.failure, usual);
    } else if (!usual.empty()) {
      compare_loaders(context, started, usual);
    }
  }
  // Without a loader, the .icd files are read as ocl-icd would read them.
  context.rules = context.loader.empty() ? LoaderRules{true, kSystemVendorsFolder, {"OCL_ICD_VENDORS"}}
                                         : read_loader_rules(context.loader);
}

}  // namespace clb
