#include "doctor/program.hpp"

#include "doctor/checks.hpp"
#include "doctor/cures.hpp"
#include "icd/vendors.hpp"
#include "os/files.hpp"
#include "os/paths.hpp"

namespace clb {
namespace {

// Those that it has set, changed or dropped, of the ones that loaders and runtimes read.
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

class ProgramExamination {
 public:
  ProgramExamination(const Patient& patient, const Strings& argv, Reporter& reporter,
                     ProgramDiagnosis& result)
      : patient_(patient),
        argv_(argv),
        reporter_(reporter),
        result_(result),
        process_(result.run.process.value()) {
    staged_.environment = process_.environment;
    staged_.timeout = patient.options.timeout;
    if (process_.loader != locate_library(kLoaderName, process_.environment))
      staged_.preloaded = {process_.loader};
  }

  void carry_out() {
    describe();
    const Trial bare = try_as_program(staged_);
    result_.diagnosis.survey = bare.survey;
    result_.diagnosis.sources = sources_of_platforms(bare.survey, staged_);
    result_.diagnosis.vendors_folder = result_.view.folder;
    result_.diagnosis.working_devices = bare.works() ? bare.survey.device_count() : 0;
    const bool lacks_runtime = std::ranges::any_of(bare.survey.platforms, [&](const Platform& platform) {
      return !has(real_libraries_, platform.library);
    });
    if (bare.failure) {
      if (!blame_variables(bare) && !blame_loader(bare)) examine_set_up();
    } else if ((result_.run.failed() || lacks_runtime) && !blame_libraries() && result_.run.failed()) {
      examine_set_up();
    }
  }

 private:
  void report(Finding finding) { result_.diagnosis.findings.push_back(std::move(finding)); }

  void describe() {
    for (const auto& library : process_.libraries) real_libraries_.push_back(real_path(library));
    result_.view = loader_view(read_loader_rules(process_.loader), process_.environment);
    for (const auto& source : result_.view.sources) {
      const auto library = locate_library(source.library_name, process_.environment);
      if (library && has(real_libraries_, *library)) append_new(result_.runtimes, std::vector{*library});
    }
    const auto usual = locate_library(kLoaderName, current_environment());
    if (usual != process_.loader)
      result_.differences.push_back("Other programs get " +
                                    (usual ? "the loader " + usual->string() : "no loader") + ".");
    const LoaderView others = loader_view(read_loader_rules(usual.value_or("")), current_environment());
    if (usual && others.folder != result_.view.folder)
      result_.differences.push_back("Other programs' loader reads " + others.folder.string() + ".");
    if (const Strings names = variables_changed(process_.environment, current_environment()); !names.empty())
      result_.differences.push_back("It has its own " + settings_text(names, process_.environment) + ".");
  }

  // Those that the program, or a script around it, sets over the user's head.
  bool blame_variables(const Trial& bare) {
    const Environment ours = current_environment();
    const Strings changed = variables_changed(process_.environment, ours);
    const auto works_without = [&](const Strings& names) {
      ProbeOptions options = staged_;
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
        has(names, result_.view.chosen_by) ? process_.environment.at(result_.view.chosen_by) : "";
    if (chosen.is_absolute() && !chosen.has_extension() &&
        result_.view.sources.size() <= (path_exists(chosen) ? 0 : 1)) {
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
    const std::string cure = cure_for_loader(patient_, process_.loader, staged_);
    if (cure.empty()) return false;
    report({"program-loader", Severity::error, process_.loader,
            fmt::format("The program brings its own loader, {}{}, and with that OpenCL fails {}.",
                        process_.loader.string(),
                        result_.view.folder.empty() ? "" : ", which reads " + result_.view.folder.string(),
                        bare.failure.value().text()),
            cure, bare.failure.value().log});
    return true;
  }

  // What the process had before its first runtime, as far as the probe can start with it.
  std::vector<fs::path> suspect_libraries() const {
    ProbeOptions listing = staged_;
    listing.environment["LD_DEBUG"] = "libs";
    const std::vector<fs::path> usual = libraries_in_log(survey_platforms(listing).messages);
    std::vector<fs::path> suspects;
    for (const auto& library : process_.libraries) {
      if (!library.filename().string().starts_with("lib") || is_c_library(library) || has(usual, library) ||
          real_path(library) == process_.loader) {
        continue;
      }
      if (has(result_.runtimes, real_path(library))) break;
      if (!survey_platforms(Isolation(with_preloaded(staged_, {library}), {}).options()).failure)
        suspects.push_back(library);
    }
    return suspects;
  }

  bool blame_libraries() {
    reporter_.step("Trying the runtimes beside the program's libraries");
    const std::size_t devices = result_.diagnosis.survey.device_count();
    const auto trial_with = [&](const std::vector<fs::path>& libraries) {
      Trial trial = try_as_program(with_preloaded(staged_, libraries));
      if (trial.works() && trial.survey.device_count() < devices)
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
    report(describe_clash(patient_, suspects.back(), with_preloaded(staged_, suspects), failed));
    return true;
  }

  // Nothing that the program brings is to blame.
  void examine_set_up() {
    Patient same = patient_;
    same.options = staged_;
    Diagnosis& diagnosis = result_.diagnosis = diagnose(same, reporter_);
    if (diagnosis.count(Severity::error) > 0 || !result_.run.failed()) return;
    diagnosis.findings.insert(diagnosis.findings.begin(),
                              {"program-fails", Severity::error, argv_.front(),
                               "A kernel runs right with the program's loader, variables and libraries, so "
                               "the set-up is not why it " +
                                   result_.run.outcome.ending() + ". PoCL can log the calls that it refuses.",
                               "POCL_DEBUG=err,warn " + shell_command(argv_)});
  }

  const Patient& patient_;
  const Strings& argv_;
  Reporter& reporter_;
  ProgramDiagnosis& result_;
  const WatchedProcess& process_;
  std::vector<fs::path> real_libraries_;
  // Its loader and its variables, without its other libraries.
  ProbeOptions staged_;
};

Finding explain_absence(const Examination& exam, const WatchedRun& run, const Strings& argv) {
  if (run.loaders_not_found.empty()) {
    return {"program-no-opencl", Severity::error, argv.front(),
            fmt::format(
                "The program {} without loading an OpenCL loader, so there was nothing to examine. It may "
                "have stopped earlier, be built without OpenCL, or be static or set-uid.",
                run.outcome.ending()),
            "LD_DEBUG=libs " + shell_command(argv)};
  }
  const bool has_loader = locate_library(kLoaderName, current_environment()).has_value();
  return {"program-loader-missing", Severity::error, run.loaders_not_found.front(),
          fmt::format("The program asks for {}, and the dynamic linker finds none.{}",
                      listing(run.loaders_not_found),
                      has_loader ? " That name comes with the loader's development files." : ""),
          has_loader ? development_cure(exam) : exam.patient.command + " install pocl"};
}

}  // namespace

ProgramDiagnosis diagnose_program(const Patient& patient, const Strings& argv, Reporter& reporter) {
  reporter.step("Running " + shell_command(argv));
  ProgramDiagnosis result{watch_program(argv, patient.options.timeout)};
  if (result.run.process) {
    ProgramExamination(patient, argv, reporter, result).carry_out();
  } else {
    result.diagnosis.findings = {explain_absence(Examination(patient, reporter), result.run, argv)};
  }
  return result;
}

}  // namespace clb
