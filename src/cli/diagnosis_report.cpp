#include "cli/diagnosis_report.hpp"

#include <unistd.h>

#include "cli/device_dump.hpp"

namespace clb {
namespace {

const char* severity_name(Severity severity) {
  return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "note";
}

std::string fix_of(const Finding& finding, const Patient& patient) {
  return finding.repair ? patient.command + " doctor --fix" : finding.fix;
}

std::string finding_text(const Finding& finding, const Patient& patient) {
  const Style colour = finding.severity == Severity::error     ? Style::red
                       : finding.severity == Severity::warning ? Style::yellow
                                                               : Style::cyan;
  std::string text =
      fmt::format("{} [{}]: {}", styled(STDOUT_FILENO, colour, severity_name(finding.severity)), finding.id,
                  finding.message);
  if (!finding.details.empty()) text += "\n" + indented(finding.details, "     | ");
  if (const std::string fix = fix_of(finding, patient); !fix.empty()) text += "\n  fix: " + fix;
  if (finding.repair && finding.fix != fix_of(finding, patient)) text += "\n   or: " + finding.fix;
  return text;
}

void show_findings(const Context& context, const Diagnosis& diagnosis, const Patient& patient) {
  const Survey& survey = diagnosis.survey;
  Json& result = context.result();
  result.update(
      {{"findings", findings_json(diagnosis.findings, patient)},
       {"loader", survey.loader.empty() ? Json() : Json(survey.loader.string())},
       {"vendors_dir", diagnosis.vendors_folder.empty() ? Json() : Json(diagnosis.vendors_folder.string())},
       {"platforms", Json::array()}});
  if (!survey.loader.empty()) context.print(loader_line(survey));
  for (const auto& platform : survey.platforms) {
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
  for (const auto& finding : diagnosis.findings) context.print("\n" + finding_text(finding, patient));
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
  const bool out_of_view = std::ranges::count(diagnosis.findings, "install-not-in-view", &Finding::id) > 0;
  return fmt::format("OpenCL works{}: a kernel ran right on {}{}.",
                     out_of_view ? " through `run` and `env`, but not yet in this shell" : "",
                     counted(diagnosis.working_devices, "device"),
                     warnings > 0 ? ". " + counted(warnings, "warning") : "");
}

void show_process(const Context& context, const ProgramDiagnosis& examined) {
  const WatchedProcess& process = examined.run.process.value();
  const Strings runtimes(examined.runtimes.begin(), examined.runtimes.end());
  const std::string folder = examined.view.folder;
  context.result()["program"].update({{"process", process.program},
                                      {"loader", process.loader.string()},
                                      {"loader_found_by", process.loader_found_by},
                                      {"vendors_dir", folder.empty() ? Json() : Json(folder)},
                                      {"runtimes", runtimes},
                                      {"differences", examined.differences}});
  const std::string chosen_by = examined.view.chosen_by.empty() ? "" : ", by " + examined.view.chosen_by;
  context.print(indented(
      table_text(
          {{"process", process.program},
           {"loader", process.loader.string() +
                          (process.loader_found_by.empty() ? "" : ", through " + process.loader_found_by)},
           {"vendors", (folder.empty() ? "no folder" : folder) + chosen_by},
           {"runtimes", runtimes.empty() ? "none" : join(runtimes, ", ")}}),
      "  "));
  context.print(examined.differences.empty() ? "Its loader and variables are those of any other program."
                                             : join(examined.differences, "\n"));
  context.print("\nWith that loader and those variables:");
}

}  // namespace

Json findings_json(const std::vector<Finding>& findings, const Patient& patient) {
  Json list = Json::array();
  for (const auto& finding : findings) {
    list.push_back({{"id", finding.id},
                    {"severity", severity_name(finding.severity)},
                    {"culprit", finding.culprit},
                    {"message", finding.message},
                    {"details", finding.details},
                    {"fix", fix_of(finding, patient)},
                    {"repairable", finding.repair.has_value()}});
  }
  return list;
}

void show_diagnosis(const Context& context, const Diagnosis& diagnosis, const Patient& patient) {
  show_findings(context, diagnosis, patient);
  context.print("\n" + verdict(diagnosis));
}

void show_program_diagnosis(const Context& context, const ProgramDiagnosis& examined,
                            const Patient& patient) {
  const Outcome& outcome = examined.run.outcome;
  const std::string ending = outcome.timed_out ? "was still running, and was stopped" : outcome.ending();
  const std::string last_words = last_lines(outcome.errors.empty() ? outcome.output : outcome.errors, 8);
  context.result()["program"] = {
      {"ending", ending}, {"failed", examined.run.failed()}, {"output", last_words}};
  context.print("The program " + ending + ".");
  if (!trim(last_words).empty()) context.print(indented(last_words, "     | "));
  if (examined.run.process) show_process(context, examined);
  show_diagnosis(context, examined.diagnosis, patient);
}

}  // namespace clb
