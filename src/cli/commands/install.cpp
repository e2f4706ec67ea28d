#include "cli/commands/commands.hpp"
#include "cli/run_plan.hpp"
#include "cli/target_option.hpp"
#include "cli/toolchain_option.hpp"
#include "plan/install_planner.hpp"
#include "store/entries.hpp"

namespace clb {
namespace {

Variables parse_defines(const Strings& assignments) {
  Variables defines;
  for (const auto& assignment : assignments) {
    const auto equals = assignment.find('=');
    if (equals == std::string::npos || equals == 0) {
      throw Error("-D takes KEY=VALUE, not \"{}\"", assignment).of_kind(ErrorKind::usage);
    }
    defines[assignment.substr(0, equals)] = assignment.substr(equals + 1);
  }
  return defines;
}

InstallOptions install_options(const Arguments& arguments, const InstallLayout& layout,
                               const HostFacts& facts) {
  InstallOptions options{.from = OriginChoice::parse(arguments.text("--from")),
                         .toolchain = arguments.choice<ToolchainMode>("--toolchain"),
                         .llvm_major = arguments.number("--llvm", 1),
                         .link = arguments.choice<LinkMode>("--link"),
                         .cpu = arguments.flag("--cpu")
                                    ? CpuChoice::parse(lowercase(trim(arguments.text("--cpu"))))
                                    : CpuChoice{},
                         .conflict = arguments.choice<ConflictMode>("--conflict"),
                         .vanilla = arguments.flag("--vanilla"),
                         .rebuild = arguments.flag("--rebuild"),
                         .defines = parse_defines(arguments.all("-D"))};
  if (!is_valid_name(replace_all(options.cpu.text(), ".", "-"))) {
    throw Error("--cpu takes portable, native or LLVM's name for a CPU, not \"{}\"", options.cpu.text())
        .of_kind(ErrorKind::usage);
  }
  const Origin* origin = options.from.named;
  for (const char* option : {"--toolchain", "--llvm", "--llvm-config", "--link", "--cpu", "--vanilla", "-D",
                             "--rebuild", "--target"}) {
    if (origin != nullptr && !origin->traits.uses_store && arguments.flag(option)) {
      throw Error("{} is for builds from source, and does not go with --from {}", option, origin->traits.name)
          .of_kind(ErrorKind::usage);
    }
  }
  if (arguments.flag("--llvm-config")) {
    options.named_llvm = inspect_llvm(arguments.text("--llvm-config"), facts.cpu.architecture);
    if (options.llvm_major && *options.llvm_major != options.named_llvm->major_version()) {
      throw Error("--llvm asks for {}, but --llvm-config names LLVM {}", *options.llvm_major,
                  options.named_llvm->version.text())
          .of_kind(ErrorKind::usage);
    }
  }
  for (const char* name : {"CC", "CXX", "CMAKE_PREFIX_PATH"}) {
    if (const auto value = variable(name); value && layout.is_user_install())
      options.compilers[name] = *value;
  }
  return options;
}

void remove_build_packages(Context& context, const InstallPlan& plan, bool agreed) {
  Session& session = context.session();
  const State state = session.state();
  // The needs of every generation are kept, so that a rollback still finds its packages.
  Strings needs = plan.run_packages;
  const HostFacts facts = session.facts();
  for (const auto& entry : state.entries()) {
    if (auto manifest = entry_manifest(session.layout().prefix, entry))
      append_new(needs, manifest->needs.packages[facts.family_name()]);
  }
  for (const auto& component : state.active().components) {
    if (component.is_runtime() || component.is_in_store()) continue;
    // A packaged kit must stay even if we first installed its package as a build dependency.
    needs.push_back(component.package);
    append_new(needs, facts.loader_package()->development);
  }
  const Cleanup cleanup = plan_build_package_removal(state, needs, facts);
  if (!cleanup.changes_anything() || !(agreed || context.approve(describe_cleanup(cleanup)))) return;
  session.perform(cleanup);
  context.result().update({{"changed", true}, {"removed_packages", cleanup.packages}});
  context.print(
      fmt::format("Removed {} that only the build needed.", counted(cleanup.packages.size(), "package")));
}

int run_install(Context& context, const Arguments& arguments) {
  const Strings operands = operands_for_target(context, arguments);
  std::vector<TypedName> names;
  for (const auto& operand : operands) {
    names.push_back(TypedName::parse(operand));
    const Recipe& recipe = context.catalog().find(names.back().name);
    // This reports a mistyped version before we wait for any lock.
    if (Origin::for_recipe(recipe, names.back(), OriginChoice::parse(arguments.text("--from")))
            .traits.builds_from_source)
      candidate_releases(recipe, names.back());
  }
  const BuildPolicy policy = build_policy(context, arguments);

  Session& session = context.session();
  HostFacts facts = session.facts();
  if (arguments.flag("--no-deps")) facts.package_restriction = PackageRestriction::no_deps;
  const State state = session.state();
  InstallPlanner planner(session.layout(), state, facts, install_options(arguments, session.layout(), facts));
  planner.add_named(context.catalog(), names);
  InstallPlan plan = planner.finish("install " + join(operands, " "));

  const bool uses_llvm = std::ranges::any_of(plan.components, [](const auto& planned) {
    return planned.spec ? planned.spec->llvm.has_value()
                        : planned.existing && !planned.existing->manifest.built.llvm.empty();
  });
  for (const char* option : {"--llvm", "--llvm-config", "--link"}) {
    if (arguments.flag(option) && !uses_llvm)
      throw Error("{} means nothing for {}: no LLVM is involved", option, listing(operands))
          .of_kind(ErrorKind::usage);
  }
  plan.removes_build_packages = arguments.flag("--remove-build-deps") && facts.may_change_packages();
  if (arguments.flag("--remove-build-deps") && !plan.removes_build_packages)
    context.console().warn("--remove-build-deps does nothing here, where no package may be changed");
  // With nothing to install, no plan is shown, so the removal must show its own.
  const bool shows_plan = plan.changes_anything();
  const bool installed = run_install_plan(context, plan, facts, policy);
  if (plan.removes_build_packages && (installed || !shows_plan))
    remove_build_packages(context, plan, shows_plan);
  return 0;
}

}  // namespace

CommandSpec install_command() {
  return {.name = "install",
          .summary = "Build or fetch runtimes or the SDK, prove them, and switch to them",
          .operand = {"NAME", "Such as pocl, pocl@7.1, pocl@latest, intel or sdk", true, true},
          .options = {from_option(true),
                      toolchain_option(),
                      {"--llvm", "MAJOR", "Build with this version of LLVM"},
                      {"--llvm-config", "PATH", "Build with the LLVM of this llvm-config"},
                      {"--link", "HOW", "How to link LLVM (default: static where it can be)",
                       choices_of<LinkMode>()},
                      {"--cpu", "portable|native|NAME", "Which CPUs the build is for (default: portable)"},
                      conflict_option(),
                      target_option(),
                      {"--vanilla", "", "Build upstream's source, without our compiler and driver"},
                      {"-D", "KEY=VALUE", "Pass a switch to CMake; may be repeated", {}, true},
                      jobs_option(),
                      license_option(),
                      {"--no-deps", "", "Only name missing packages; install none"},
                      {"--rebuild", "", "Build even if the cache or the store has this build"},
                      {"--remove-build-deps", "",
                       "Afterwards remove the packages that were added only to build"}},
          .run = run_install,
          .changes_machine = true};
}

}  // namespace clb
