#include "doctor/doctor.hpp"

#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "cli/device_options.hpp"
#include "cli/diagnosis_report.hpp"
#include "ops/locate/gather_facts.hpp"
#include "os/trust.hpp"
#include "verify/probe_environment.hpp"

namespace clb {
namespace {

DiagnosisTarget make_target(Context& context, const Arguments& arguments, PackageQueries* packages) {
  DiagnosisTarget target{.command = "clbootstrap", .packages = packages};
  Environment environment = current_environment();
  try {
    const InstallLayout& layout = context.layout();
    target.generation = layout.prefix.read_state().active();
    layout.prefix.read_journal();
    target.layout = layout;
    target.command = context.tool_command();
    // With nothing installed, no state remembers the folder.
    if (arguments.flag("--vendors-dir") && target.generation.empty())
      target.command += " --vendors-dir " + shell_quote(layout.vendors.string());
    environment = environment_for_probe(layout, target.generation);
  } catch (const UntrustedPath&) {
    throw;
  } catch (const Error& error) {
    if (error.kind != ErrorKind::failure) throw;
    target.generation = {};
    target.state_damage = error.what();
    if (arguments.flag("--vendors-dir")) point_loader_at(environment, arguments.text("--vendors-dir"));
  }
  target.options = probe_options(environment, arguments);
  return target;
}

// Returns whether anything was done.
bool apply_repairs(Context& context, const Diagnosis& diagnosis, const DiagnosisTarget& target) {
  std::vector<Finding> repairable = diagnosis.findings;
  std::erase_if(repairable, [](const Finding& finding) { return !finding.repair; });
  if (repairable.empty()) return false;
  Session& session = context.session();
  const State state = session.state();
  if (!state.active().same_contents(target.generation)) throw stale_plan();
  const Switch transition = plan_repairs(state, repairable);
  if (!transition.changes_anything()) return false;

  std::vector<Action> actions;
  for (const auto& bundle : transition.bundles)
    actions.push_back({"restore_build", fmt::format("Restore {} from {}", bundle.entry, bundle.file)});
  for (const auto& action : describe_switch(state.active(), transition, session.layout()))
    actions.push_back(action);
  for (const auto& finding : repairable)
    context.console().note(fmt::format("To mend [{}]: {}", finding.id, finding.message));
  if (!context.approve(actions)) return false;
  session.perform(transition);
  context.result().update({{"changed", true},
                           {"generation", transition.target.number},
                           {"repaired", findings_json(repairable, target)}});
  context.print(fmt::format("Mended {}. {}", counted(repairable.size(), "finding"),
                            transition.target.number == transition.from
                                ? fmt::format("Generation {} is in force again.", transition.from)
                                : fmt::format("That is generation {}; `{} rollback` undoes it.",
                                              transition.target.number, target.command)));
  return true;
}

int diagnose_and_repair(Context& context, const Arguments& arguments) {
  const auto packages = host_package_manager(true, context.console());
  const bool fix = arguments.flag("--fix");
  DiagnosisTarget target = make_target(context, arguments, packages.get());
  if (!arguments.operands.empty()) {
    const ProgramDiagnosis diagnosed = diagnose_program(target, arguments.operands, context.console());
    show_program_diagnosis(context, diagnosed, target);
    return diagnosed.diagnosis.count(Severity::error) > 0 ? 1 : 0;
  }
  if (fix) context.result().update({{"changed", false}, {"repaired", Json::array()}});
  if (fix && target.layout && target.layout->prefix.read_journal()) {
    // Opening the session finishes or undoes the interrupted run. Only then is there a consistent install to
    // check.
    context.session();
    target = make_target(context, arguments, packages.get());
  }
  Diagnosis diagnosis = diagnose(target, context.console());
  if (fix && apply_repairs(context, diagnosis, target)) {
    context.console().step("Checking again");
    target = make_target(context, arguments, packages.get());
    diagnosis = diagnose(target, context.console());
  } else if (fix && !context.dry_run()) {
    context.console().note(
        "There is nothing that --fix can mend: it changes only .icd files and its own store.");
  }
  show_diagnosis(context, diagnosis, target);
  return diagnosis.count(Severity::error) > 0 ? 1 : 0;
}

int run_doctor(Context& context, const Arguments& arguments) {
  if (arguments.flag("--fix") && !arguments.operands.empty())
    throw Error("--fix does not go with a program: that examination changes nothing")
        .of_kind(ErrorKind::usage);
  try {
    return diagnose_and_repair(context, arguments);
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
