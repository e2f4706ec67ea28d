#include "doctor/program.hpp"

#include "doctor/checks.hpp"
#include "doctor/fixes.hpp"
#include "icd/vendors.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"

namespace clb {
namespace {

// Returns the variables that differ between the two environments, among those that loaders and runtimes read.
Strings variables_changed(const Environment& theirs, const Environment& ours) {
  Strings names;
  for (const auto* environment : {&theirs, &ours}) {
    for (const auto& variable : *environment) {
      const std::string& name = variable.first;
      const bool matters = std::ranges::any_of(Strings{"OCL_", "OPENCL_", "POCL_", "CL_", "LD_"},
                                               [&](const auto& start) { return name.starts_with(start); });
      if (matters && (!theirs.contains(name) || !ours.contains(name) || theirs.at(name) != ours.at(name)))
        append_new(names, Strings{name});
    }
  }
  return names;
}

bool is_c_library(const fs::path& file) {
  return std::ranges::any_of(Strings{"libc.", "libm.", "libdl.", "libpthread.", "librt."},
                             [&](const auto& start) { return file.filename().string().starts_with(start); });
}

class ProgramChecker {
 public:
  ProgramChecker(const DiagnosisTarget& target, const Strings& argv, Reporter& reporter,
                 ProgramDiagnosis& result)
      : target_(target),
        argv_(argv),
        reporter_(reporter),
        result_(result),
        process_(result.run.process.value()) {
    reproduced_.environment = process_.environment;
    reproduced_.timeout = target.options.timeout;
    if (process_.loader != locate_library(kLoaderName, process_.environment))
      reproduced_.preloaded = {process_.loader};
  }

  void check() {
    describe();
    const Trial bare = try_as_program(reproduced_);
    result_.diagnosis.enumeration = bare.enumeration;
    result_.diagnosis.sources = sources_of_platforms(bare.enumeration, reproduced_);
    result_.diagnosis.vendors_folder = result_.icd_list.folder;
    result_.diagnosis.working_devices = bare.works() ? bare.enumeration.device_count() : 0;
    const bool lacks_runtime = std::ranges::any_of(bare.enumeration.platforms, [&](const Platform& platform) {
      return !has(real_libraries_, platform.library);
    });
    if (bare.failure) {
      if (!blame_variables(bare) && !blame_loader(bare)) diagnose_system();
    } else if ((result_.run.failed() || lacks_runtime) && !blame_libraries() && result_.run.failed()) {
      diagnose_system();
    }
  }

 private:
  void report(Finding finding) { result_.diagnosis.findings.push_back(std::move(finding)); }

  void describe() {
    for (const auto& library : process_.libraries) real_libraries_.push_back(real_path(library));
    result_.icd_list = list_icds(read_loader_rules(process_.loader), process_.environment);
    for (const auto& source : result_.icd_list.sources) {
      const auto library = locate_library(source.library_name, process_.environment);
      if (library && has(real_libraries_, *library)) append_new(result_.runtimes, std::vector{*library});
    }
    const auto usual = locate_library(kLoaderName, current_environment());
    if (usual != process_.loader)
      result_.differences.push_back("Other programs get " +
                                    (usual ? "the loader " + usual->string() : "no loader") + ".");
    const IcdList others = list_icds(read_loader_rules(usual.value_or("")), current_environment());
    if (usual && others.folder != result_.icd_list.folder)
      result_.differences.push_back("Other programs' loader reads " + others.folder.string() + ".");
    if (const Strings names = variables_changed(process_.environment, current_environment()); !names.empty())
      result_.differences.push_back("It has its own " + settings_text(names, process_.environment) + ".");
  }

  // Reports variables that the program, or a script around it, sets without the user knowing. Returns whether
  // they are at fault.
  bool blame_variables(const Trial& bare) {
    const Environment ours = current_environment();
    const Strings changed = variables_changed(process_.environment, ours);
    const auto works_without = [&](const Strings& names) {
      ProbeOptions options = reproduced_;
      for (const auto& name : names) {
        options.environment.erase(name);
        if (ours.contains(name)) options.environment[name] = ours.at(name);
      }
      return try_as_program(options).works();
    };
    if (changed.empty() || !works_without(changed)) return false;
    const auto alone = std::ranges::find_if(changed, [&](const auto& name) { return works_without({name}); });
    const Strings names = alone == changed.end() ? changed : Strings{*alone};
    const auto* script = fs::exists(argv_.back()) ? &argv_.back() : &argv_.front();
    Finding finding{
        "program-variable",
        Severity::error,
        join(names, " "),
        fmt::format("The program sets {} itself, and with that OpenCL fails {}. It works without.",
                    settings_text(names, process_.environment), bare.failure.value().text()),
        shell_command({"grep", "-n", "-E", join(names, "|"), find_program(*script).value_or(*script)}),
        bare.failure.value().log};
    const fs::path chosen =
        has(names, result_.icd_list.chosen_by) ? process_.environment.at(result_.icd_list.chosen_by) : "";
    if (chosen.is_absolute() && !chosen.has_extension() &&
        result_.icd_list.sources.size() <= (path_exists(chosen) ? 0 : 1)) {
      finding.fix = fmt::format(
          "{} && {} {}/*.icd {}", privileged(shell_command({"mkdir", "-p", chosen}), chosen / "x"),
          privileged("ln -s", chosen / "x"), kSystemVendorsFolder, shell_quote(chosen.string()));
    } else {
      finding.message += " The command shows the line to take out.";
    }
    report(finding);
    return true;
  }

  bool blame_loader(const Trial& bare) {
    if (locate_library(kLoaderName, current_environment()) == process_.loader) return false;
    const std::string fix = fix_for_loader(target_, process_.loader, reproduced_);
    if (fix.empty()) return false;
    report({"program-loader", Severity::error, process_.loader,
            fmt::format(
                "The program brings its own loader, {}{}, and with that OpenCL fails {}.",
                process_.loader.string(),
                result_.icd_list.folder.empty() ? "" : ", which reads " + result_.icd_list.folder.string(),
                bare.failure.value().text()),
            fix, bare.failure.value().log});
    return true;
  }

  // Returns the libraries that the process loaded before its first runtime, leaving out those with which the
  // probe cannot start.
  std::vector<fs::path> suspect_libraries() const {
    ProbeOptions listing = reproduced_;
    listing.environment["LD_DEBUG"] = "libs";
    const std::vector<fs::path> usual = libraries_in_log(enumerate_platforms(listing).messages);
    std::vector<fs::path> suspects;
    for (const auto& library : process_.libraries) {
      if (!library.filename().string().starts_with("lib") || is_c_library(library) || has(usual, library) ||
          real_path(library) == process_.loader) {
        continue;
      }
      if (has(result_.runtimes, real_path(library))) break;
      if (!enumerate_platforms(IsolatedVendors(with_preloaded(reproduced_, {library}), {}).options()).failure)
        suspects.push_back(library);
    }
    return suspects;
  }

  bool blame_libraries() {
    reporter_.step("Trying the runtimes beside the program's libraries");
    const std::size_t devices = result_.diagnosis.enumeration.device_count();
    const auto trial_with = [&](const std::vector<fs::path>& libraries) {
      Trial trial = try_as_program(with_preloaded(reproduced_, libraries));
      if (trial.works() && trial.enumeration.device_count() < devices)
        trial.failure = {Stage::platform, "a runtime drops out"};
      return trial;
    };
    std::vector<fs::path> suspects = suspect_libraries();
    if (suspects.empty() || trial_with(suspects).works()) return false;
    const auto culprit =
        std::partition_point(suspects.begin(), suspects.end() - 1, [&](const fs::path& last) {
          return trial_with({suspects.begin(), std::ranges::find(suspects, last) + 1}).works();
        });
    suspects.erase(culprit + 1, suspects.end());
    const Trial failed = trial_with(suspects);
    if (failed.works()) return false;
    report(describe_clash(target_, suspects.back(), with_preloaded(reproduced_, suspects), failed));
    return true;
  }

  // Runs the ordinary checks, since nothing that the program brings is at fault.
  void diagnose_system() {
    DiagnosisTarget same = target_;
    same.options = reproduced_;
    Diagnosis& diagnosis = result_.diagnosis = diagnose(same, reporter_);
    if (diagnosis.count(Severity::error) > 0 || !result_.run.failed()) return;
    diagnosis.findings.insert(
        diagnosis.findings.begin(),
        {"program-fails", Severity::error, argv_.front(),
         "A kernel runs right with the program's loader, variables and libraries, so "
         "the set-up is not why it " +
             result_.run.outcome.status_text() + ". PoCL can log the calls that it refuses.",
         "POCL_DEBUG=err,warn " + shell_command(argv_)});
  }

  const DiagnosisTarget& target_;
  const Strings& argv_;
  Reporter& reporter_;
  ProgramDiagnosis& result_;
  const WatchedProcess& process_;
  std::vector<fs::path> real_libraries_;
  // These options reproduce the program's loader and variables, but not its other libraries.
  ProbeOptions reproduced_;
};

Finding explain_absence(const CheckContext& context, const WatchedRun& run, const Strings& argv) {
  if (run.loaders_not_found.empty()) {
    return {"program-no-opencl", Severity::error, argv.front(),
            fmt::format(
                "The program {} without loading an OpenCL loader, so there was nothing to examine. It may "
                "have stopped earlier, be built without OpenCL, or be static or set-uid.",
                run.outcome.status_text()),
            "LD_DEBUG=libs " + shell_command(argv)};
  }
  const bool has_loader = locate_library(kLoaderName, current_environment()).has_value();
  return {"program-loader-missing", Severity::error, run.loaders_not_found.front(),
          fmt::format("The program asks for {}, and the dynamic linker finds none.{}",
                      listing(run.loaders_not_found),
                      has_loader ? " That name comes with the loader's development files." : ""),
          has_loader ? development_files_fix(context) : context.target.command + " install pocl"};
}

}  // namespace

ProgramDiagnosis diagnose_program(const DiagnosisTarget& target, const Strings& argv, Reporter& reporter) {
  reporter.step("Running " + shell_command(argv));
  ProgramDiagnosis result{watch_program(argv, target.options.timeout)};
  if (result.run.process) {
    ProgramChecker(target, argv, reporter, result).check();
  } else {
    result.diagnosis.findings = {explain_absence(CheckContext(target, reporter), result.run, argv)};
  }
  return result;
}

}  // namespace clb
