#include "ops/install/import.hpp"

#include "base/sha256.hpp"
#include "cli/commands/commands.hpp"
#include "cli/run_plan.hpp"
#include "os/temp_folder.hpp"
#include "plan/install_planner.hpp"
#include "store/entries.hpp"

namespace clb {
namespace {

BundleSource bundle_source(const Context& context, const Arguments& arguments) {
  BundleSource source{.location = arguments.operands.front(), .offline = context.fetch_policy().offline};
  if (!arguments.flag("--sha256")) return source;
  source.sha256 = parse_sha256(arguments.text("--sha256"));
  if (!source.sha256)
    throw Error("--sha256 takes 64 hex digits, not \"{}\"", arguments.text("--sha256"))
        .of_kind(ErrorKind::usage);
  return source;
}

int run_import(Context& context, const Arguments& arguments) {
  const BundleSource source = bundle_source(context, arguments);
  const TempFolder scratch;
  const PackedBundle bundle = receive_bundle(source, scratch.path(), context.console());
  context.result()["sha256"] = bundle.sha256;

  Session& session = context.session();
  HostFacts facts = session.facts();
  if (arguments.flag("--no-deps")) facts.package_restriction = PackageRestriction::no_deps;
  // This comes first, since no library would help a bundle that is for another machine.
  refuse_unfit_bundle(bundle.manifest, facts);
  if (!facts.may_change_packages())
    refuse_missing_needs(bundle.manifest, session.state().active(), facts,
                         session.layout().is_user_install());

  ExistingBuild build{bundle.manifest};
  if (!entry_damage(session.layout().prefix, bundle.manifest.entry_name(), CheckDepth::contents).empty())
    build.packed = bundle;
  const State state = session.state();
  InstallPlanner planner(session.layout(), state, facts,
                         {.conflict = arguments.choice<ConflictMode>("--conflict")});
  if (session.layout().is_user_install() && !bundle.manifest.kit && state.active().loader() == nullptr &&
      !facts.has_loader())
    planner.add_loader_for(context.catalog(), bundle.manifest);
  planner.add_existing(build);
  InstallPlan plan = planner.finish("import " + source.shown());
  run_install_plan(context, plan, facts,
                   {.fetch = context.fetch_policy(), .keep_paths = session.layout().is_user_install()});
  return 0;
}

}  // namespace

CommandSpec import_command() {
  return {.name = "import",
          .summary = "Check a bundle from `export`, prove it with a kernel, and register it",
          .operand = {"FILE", "A .tar.zst, as a path or a URL", true},
          .options = {{"--sha256", "HEX", "The hash that the bundle must have; a URL needs it"},
                      conflict_option(),
                      {"--no-deps", "", "Only name missing packages; install none"}},
          .run = run_import,
          .changes_machine = true};
}

}  // namespace clb
