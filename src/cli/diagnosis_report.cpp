#include "cli/diagnosis_report.hpp"

#include <unistd.h>

#include "cli/device_dump.hpp"

namespace clb {
namespace {

const char* severity_name(Severity severity) {
  return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "note";
}

std::string fix_of(const Finding& finding, const DiagnosisTarget& target) {
  return finding.repair ? target.command + " doctor --fix" : finding.fix;
}

std::string finding_text(const Finding& finding, const DiagnosisTarget& target) {
  const Style colour = finding.severity == Severity::error     ? Style::red
                       : finding.severity == Severity::warning ? Style::yellow
                                                               : Style::cyan;
  std::string text =
      fmt::format("{} [{}]: {}", styled(STDOUT_FILENO, colour, severity_name(finding.severity)), finding.id,
                  finding.message);
  if (!finding.details.empty()) text += "\n" + indented(finding.details, "     | ");
  if (const std::string fix = fix_of(finding, target); !fix.empty()) text += "\n  fix: " + fix;
  if (finding.repair && finding.fix != fix_of(finding, target)) text += "\n   or: " + finding.fix;
  return text;
}

void show_findings(const Context& context, const Diagnosis& diagnosis, const DiagnosisTarget& target) {
  const Enumeration& enumeration = diagnosis.enumeration;
  Json& result = context.result();
  result.update(
      {{"findings", findings_json(diagnosis.findings, target)},
       {"loader", enumeration.loader.empty() ? Json() : Json(enumeration.loader.string())},
       {"vendors_dir", diagnosis.vendors_folder.empty() ? Json() : Json(diagnosis.vendors_folder.string())},
       {"platforms", Json::array()}});
  if (!enumeration.loader.empty()) context.print(loader_line(enumeration));
  for (const auto& platform : enumeration.platforms) {
    const std::string origin = diagnosis.sources[platform.index].origin();
    Strings devices;
    for (const auto& device : platform.devices) devices.push_back(device.name);
    result["platforms"].push_back({{"index", platform.index},
                                   {"name", platform.name},
                                   {"registered_by", origin},
                                   {"devices", devices}});
    context.print(fmt::format("Platform {}: {}{}{}", platform.index, platform.name,
                              origin.empty() ? "" : ", from " + origin,
                              devices.empty() ? ", with no device" : ""));
    for (const auto& device : platform.devices) context.print("  " + device_line(device));
  }
  for (const auto& finding : diagnosis.findings) context.print("\n" + finding_text(finding, target));
}

std::string verdict(const Diagnosis& diagnosis) {
  const std::size_t errors = diagnosis.count(Severity::error);
  const std::size_t warnings = diagnosis.count(Severity::warning);
  if (errors > 0)
    return counted(errors, "error") + (warnings > 0 ? ", " + counted(warnings, "warning") : "") + ".";
  if (std::ranges::count(diagnosis.findings, "install-not-loaded", &Finding::id) > 0) {
    return fmt::format(
        "Programs here do not get the runtime that clbootstrap installed. A kernel ran right on {}. {}.",
        counted(diagnosis.working_devices, "other device"), counted(warnings, "warning"));
  }
  const bool is_hidden = std::ranges::count(diagnosis.findings, "install-not-in-view", &Finding::id) > 0;
  return fmt::format("OpenCL works{}: a kernel ran right on {}{}.",
                     is_hidden ? " through `run` and `env`, but not yet in this shell" : "",
                     counted(diagnosis.working_devices, "device"),
                     warnings > 0 ? ". " + counted(warnings, "warning") : "");
}

void show_process(const Context& context, const ProgramDiagnosis& diagnosed) {
  const WatchedProcess& process = diagnosed.run.process.value();
  const Strings runtimes(diagnosed.runtimes.begin(), diagnosed.runtimes.end());
  const std::string folder = diagnosed.icd_list.folder;
  context.result()["program"].update({{"process", process.program},
                                      {"loader", process.loader.string()},
                                      {"loader_found_by", process.loader_found_by},
                                      {"vendors_dir", folder.empty() ? Json() : Json(folder)},
                                      {"runtimes", runtimes},
                                      {"differences", diagnosed.differences}});
  const std::string chosen_by =
      diagnosed.icd_list.chosen_by.empty() ? "" : ", by " + diagnosed.icd_list.chosen_by;
  context.print(indented(
      table_text(
          {{"process", process.program},
           {"loader", process.loader.string() +
                          (process.loader_found_by.empty() ? "" : ", through " + process.loader_found_by)},
           {"vendors", (folder.empty() ? "no folder" : folder) + chosen_by},
           {"runtimes", runtimes.empty() ? "none" : join(runtimes, ", ")}}),
      "  "));
  context.print(diagnosed.differences.empty() ? "Its loader and variables are those of any other program."
                                              : join(diagnosed.differences, "\n"));
  context.print("\nWith that loader and those variables:");
}

}  // namespace

Json findings_json(const std::vector<Finding>& findings, const DiagnosisTarget& target) {
  Json list = Json::array();
  for (const auto& finding : findings) {
    list.push_back({{"id", finding.id},
                    {"severity", severity_name(finding.severity)},
                    {"culprit", finding.culprit},
                    {"message", finding.message},
                    {"details", finding.details},
                    {"fix", fix_of(finding, target)},
                    {"repairable", finding.repair.has_value()}});
  }
  return list;
}

void show_diagnosis(const Context& context, const Diagnosis& diagnosis, const DiagnosisTarget& target) {
  show_findings(context, diagnosis, target);
  context.print("\n" + verdict(diagnosis));
}

void show_program_diagnosis(const Context& context, const ProgramDiagnosis& diagnosed,
                            const DiagnosisTarget& target) {
  const ProcessResult& outcome = diagnosed.run.outcome;
  const std::string ending = outcome.timed_out ? "was still running, and was stopped" : outcome.status_text();
  const std::string output_tail = last_lines(outcome.errors.empty() ? outcome.output : outcome.errors, 8);
  context.result()["program"] = {
      {"ending", ending}, {"failed", diagnosed.run.failed()}, {"output", output_tail}};
  context.print("The program " + ending + ".");
  if (!trim(output_tail).empty()) context.print(indented(output_tail, "     | "));
  if (diagnosed.run.process) show_process(context, diagnosed);
  show_diagnosis(context, diagnosed.diagnosis, target);
}

}  // namespace clb
