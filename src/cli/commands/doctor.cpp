#include "doctor/doctor.hpp"

#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "cli/device_options.hpp"
#include "cli/diagnosis_report.hpp"
#include "ops/facts.hpp"
#include "os/trust.hpp"
#include "verify/probe_environment.hpp"

namespace clb {
namespace {

Patient admit(Context& context, const Arguments& arguments, PackageQueries* packages) {
  Patient patient{.command = "clbootstrap", .packages = packages};
  Environment environment = current_environment();
  try {
    const Site& site = context.site();
    patient.generation = site.prefix.read_state().active();
    site.prefix.read_journal();
    patient.site = site;
    patient.command = context.command_for_site();
    // With nothing installed, no state remembers the folder.
    if (arguments.flag("--vendors-dir") && patient.generation.empty())
      patient.command += " --vendors-dir " + shell_quote(site.vendors.string());
    environment = environment_for_looking(site, patient.generation);
  } catch (const UntrustedPath&) {
    throw;
  } catch (const Error& error) {
    if (error.kind != ErrorKind::failure) throw;
    patient.generation = {};
    patient.state_damage = error.what();
    if (arguments.flag("--vendors-dir")) point_loader_at(environment, arguments.text("--vendors-dir"));
  }
  patient.options = probe_options(environment, arguments);
  return patient;
}

// Returns whether anything was done.
bool mend(Context& context, const Diagnosis& diagnosis, const Patient& patient) {
  std::vector<Finding> mendable = diagnosis.findings;
  std::erase_if(mendable, [](const Finding& finding) { return !finding.repair; });
  if (mendable.empty()) return false;
  Session& session = context.session();
  const State state = session.state();
  if (!state.active().same_contents(patient.generation)) throw stale_plan();
  const Switch move = plan_repairs(state, mendable);
  if (!move.changes_anything()) return false;

  std::vector<Action> actions;
  for (const auto& bundle : move.bundles)
    actions.push_back({"restore_build", fmt::format("Restore {} from {}", bundle.entry, bundle.file)});
  for (const auto& action : describe_switch(state.active(), move, session.site())) actions.push_back(action);
  for (const auto& finding : mendable)
    context.console().note(fmt::format("To mend [{}]: {}", finding.id, finding.message));
  if (!context.approve(actions)) return false;
  session.perform(move);
  context.result().update({{"changed", true},
                           {"generation", move.target.number},
                           {"repaired", findings_json(mendable, patient)}});
  context.print(fmt::format("Mended {}. {}", counted(mendable.size(), "finding"),
                            move.target.number == move.from
                                ? fmt::format("Generation {} is in force again.", move.from)
                                : fmt::format("That is generation {}; `{} rollback` undoes it.",
                                              move.target.number, patient.command)));
  return true;
}

int examine_and_mend(Context& context, const Arguments& arguments) {
  const auto packages = host_package_manager(true, context.console());
  const bool fix = arguments.flag("--fix");
  Patient patient = admit(context, arguments, packages.get());
  if (!arguments.operands.empty()) {
    const ProgramDiagnosis examined = diagnose_program(patient, arguments.operands, context.console());
    show_program_diagnosis(context, examined, patient);
    return examined.diagnosis.count(Severity::error) > 0 ? 1 : 0;
  }
  if (fix) context.result().update({{"changed", false}, {"repaired", Json::array()}});
  if (fix && patient.site && patient.site->prefix.read_journal()) {
    // Opening the session settles what was cut off, and only then is there a set-up to examine.
    context.session();
    patient = admit(context, arguments, packages.get());
  }
  Diagnosis diagnosis = diagnose(patient, context.console());
  if (fix && mend(context, diagnosis, patient)) {
    context.console().step("Checking again");
    patient = admit(context, arguments, packages.get());
    diagnosis = diagnose(patient, context.console());
  } else if (fix && !context.dry_run()) {
    context.console().note(
        "There is nothing that --fix can mend: it changes only .icd files and its own store.");
  }
  show_diagnosis(context, diagnosis, patient);
  return diagnosis.count(Severity::error) > 0 ? 1 : 0;
}

int run_doctor(Context& context, const Arguments& arguments) {
  if (arguments.flag("--fix") && !arguments.operands.empty())
    throw Error("--fix does not go with a program: that examination changes nothing")
        .of_kind(ErrorKind::usage);
  try {
    return examine_and_mend(context, arguments);
  } catch (const UntrustedPath& error) {
    const Finding finding{"install-untrusted", Severity::error, error.culprit,
                          fmt::format("The examination stopped: {}. Root would run whatever is put there. An "
                                      "ordinary user can run `doctor` for the rest.",
                                      error.what()),
                          join(error.hints, "; ")};
    show_diagnosis(context, {.findings = {finding}}, {});
    return 1;
  }
}

}  // namespace

CommandSpec doctor_command() {
  return {.name = "doctor",
          .summary = "Find and explain what is wrong with OpenCL, here or in one program",
          .operand = {"PROGRAM", "A program that fails, with its arguments, after --", false, true},
          .options = {{"--fix", "", "Mend .icd files and our own store, in a way that rollback undoes"},
                      timeout_option()},
          .run = run_doctor,
          .changes_machine = true};
}

}  // namespace clb
