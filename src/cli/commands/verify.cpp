#include <fcntl.h>
#include <unistd.h>

#include "cli/commands/commands.hpp"
#include "cli/comparison.hpp"
#include "cli/device_dump.hpp"
#include "cli/device_options.hpp"
#include "ops/proof/proof.hpp"
#include "os/descriptor.hpp"
#include "os/paths.hpp"
#include "plan/origin.hpp"
#include "verify/conformance.hpp"
#include "verify/junit.hpp"
#include "verify/kernel_cache.hpp"
#include "verify/loader.hpp"
#include "verify/program_libraries.hpp"

namespace clb {
namespace {

// The devices to test, and the failures that came before any kernel could be tried.
struct Targets {
  std::vector<Platform> platforms;
  std::vector<ProbeFailure> failures;
};

Platform with_one_device(Platform platform) {
  platform.devices = {platform.cpu_or_first_device()};
  return platform;
}

Targets installed_targets(const InstallLayout& layout, const Generation& generation,
                          const Enumeration& enumeration, const ProbeOptions& options) {
  Targets targets;
  for (const auto& component : generation.runtimes()) {
    const Platform* platform = platform_of(component, layout, enumeration);
    if (platform == nullptr) {
      const LibraryTrial trial = load_library(options, Origin::of(component).library_name(component, layout));
      targets.failures.push_back({trial.dlerror.empty() ? Stage::platform : Stage::load,
                                  "the loader does not list " + component.label(), trial.problem()});
    } else if (platform->devices.empty()) {
      targets.failures.push_back(
          {Stage::device, component.label() + " has no device", platform->device_error});
    } else {
      targets.platforms.push_back(with_one_device(*platform));
    }
  }
  return targets;
}

Targets find_targets(Context& context, const Arguments& arguments, const ProbeSetup& setup) {
  const ProbeOptions& options = setup.options();
  const Enumeration enumeration = enumerate_platforms(options);
  if (enumeration.failure)
    return {.failures = {first_failing_driver(enumeration, options).value_or(*enumeration.failure)}};
  const Selection selection = selection_from(arguments);
  const bool every = arguments.flag("--all") || selection.narrows() || setup.is_one_runtime();
  // Our runtimes must be listed, unless the user selected something else.
  Targets targets = selection.narrows()
                        ? Targets{}
                        : installed_targets(context.layout(), setup.generation(), enumeration, options);
  if (every) targets.platforms = select_platforms(enumeration, selection);
  for (const auto& platform : targets.platforms) {
    if (!platform.device_error.empty())
      targets.failures.push_back({Stage::device, platform.name + ": " + platform.device_error});
  }
  std::erase_if(targets.platforms, [](const Platform& platform) { return platform.devices.empty(); });
  if (!targets.platforms.empty() || !targets.failures.empty()) return targets;

  for (const auto& platform : enumeration.platforms) {
    if (!every && std::ranges::count(platform.devices, "CPU", &Device::type) > 0)
      return {{with_one_device(platform)}};
  }
  if (enumeration.platforms.empty()) {
    return {
        .failures = {first_failing_driver(enumeration, options)
                         .value_or(ProbeFailure{
                             Stage::platform, "no platform was found: CL_PLATFORM_NOT_FOUND_KHR (-1001)"})}};
  }
  const bool only_others = !every && enumeration.device_count() > 0;
  return {.failures = {{Stage::device,
                        selection.narrows() ? "no device matches " + selection.text()
                        : only_others       ? "no CPU device was found; --all tests the others"
                                            : "no device was found: CL_DEVICE_NOT_FOUND (-1)",
                        short_device_dump(enumeration)}}};
}

Json failure_json(const ProbeFailure& failure) {
  return {{"stage", spelling(failure.stage)}, {"message", failure.message}, {"log", failure.log}};
}

// Returns each stage that was reached, and whether it passed.
std::vector<std::pair<std::string, bool>> stages_of(const CheckResult& check) {
  std::vector<std::pair<std::string, bool>> stages;
  if (!check.unsupported.empty()) return stages;
  for (const Stage stage : kCheckStages) {
    if (!stages.emplace_back(spelling(stage), !check.failure || check.failure->stage != stage).second) break;
  }
  return stages;
}

Json check_json(const CheckResult& check) {
  const char* status = check.failure ? "failed" : check.unsupported.empty() ? "passed" : "unsupported";
  Json json{{"name", check.name},
            {"status", status},
            {"seconds", check.seconds},
            {"stages", Json::array()},
            {"failure", check.failure ? failure_json(*check.failure) : Json()}};
  for (const auto& [stage, ok] : stages_of(check)) json["stages"].push_back({{"name", stage}, {"ok", ok}});
  return json;
}

void print_check(const Context& context, const CheckResult& check) {
  Strings shown;
  for (const auto& [stage, ok] : stages_of(check))
    shown.push_back(stage + (ok ? " ok" : styled(STDOUT_FILENO, Style::red, " FAILED")));
  context.print(fmt::format("  {:<18}{}", replace_all(check.name, "_", " "),
                            shown.empty() ? "not run: " + check.unsupported : join(shown, ", ")));
  if (check.failure) {
    context.print("    " + check.failure->message);
    if (!check.failure->log.empty()) context.print(indented(check.failure->log, "    | "));
  }
}

struct CheckScope {
  bool deep = false;
  bool conformance = false;
  // The libraries of the builds that have our kernel compiler.
  std::vector<fs::path> with_our_compiler;
  // The libraries of the builds that repair their kernel cache.
  std::vector<fs::path> self_mending;
  // The libraries of the builds that work with a full kernel cache.
  std::vector<fs::path> with_optional_cache;
};

// Returns the JSON of all the results. Those that count towards the verdict are added to `suite`.
Json test_known_answers(const Context& context, const ProbeOptions& options, const Platform& platform,
                        const Device& device, const CheckScope& scope, TestSuite& suite) {
  const bool counts = scope.conformance || has(scope.with_our_compiler, platform.library);
  Json kinds = Json::array();
  // Without --conformance these run only on a CPU that passed the first check, since a fault can hang a
  // graphics card.
  if (suite.checks.front().failure || (!scope.conformance && device.type != "CPU")) return kinds;
  for (const auto& result :
       check_known_answers(options, platform, device,
                           scope.conformance ? Thoroughness::all_kernels : Thoroughness::one_kernel_a_kind)) {
    kinds.push_back(check_json(result));
    if (counts) {
      if (scope.conformance || result.failure) print_check(context, result);
      suite.checks.push_back(result);
    } else if (result.failure) {
      context.console().warn(fmt::format("on {}, {}", suite.name, result.failure->message));
    }
  }
  return kinds;
}

TestSuite test_device(const Context& context, const ProbeOptions& given, const Platform& platform,
                      const Device& device, const CheckScope& scope) {
  const ProbeOptions options =
      with_user_cache(given, known_runtimes().recognise(platform.library.filename()));
  TestSuite suite{fmt::format("{} ({})", device.name, platform.name)};
  context.print(fmt::format("{} ({}, on {})", device.name, device.type, platform.name));
  Json checks = Json::array();
  for (const char* name : {"vector_add", "local_memory", "atomics", "doubles", "halves", "images", "maths"}) {
    const CheckResult& check = suite.checks.emplace_back(run_check(options, platform, device, name));
    print_check(context, check);
    checks.push_back(check_json(check));
    if (!scope.deep || suite.checks.front().failure) break;
  }
  const Json kinds = test_known_answers(context, options, platform, device, scope, suite);
  context.result()["devices"].push_back({{"platform", platform.name},
                                         {"platform_index", platform.index},
                                         {"name", device.name},
                                         {"index", device.index},
                                         {"type", device.type},
                                         {"checks", checks},
                                         {"known_answers", kinds}});
  return suite;
}

// Looks for a failure that this shell's programs would meet and the probe would not.
std::optional<ProbeFailure> failure_with_program_libraries(const Targets& targets,
                                                           const ProbeOptions& options,
                                                           const CheckScope& scope) {
  Strings libraries;
  for (const auto& platform : targets.platforms) {
    libraries.push_back(platform.library);
    const KnownRuntime* kind = known_runtimes().recognise(platform.library.filename());
    if (kind == nullptr || kind->cache.variable.empty() || has(scope.self_mending, platform.library))
      continue;
    const auto damaged = KernelCache::of(kind, options.environment).truncated_files();
    if (!damaged.empty())
      return ProbeFailure{Stage::load,
                          fmt::format("the cached kernel {} is cut short", damaged.front().string())};
  }
  for (const auto& program_library : program_libraries_in(options.environment)) {
    const Trial trial = try_as_program(program_library.applied_to(options));
    if (!trial.failure || (!trial.failed_library.empty() && !has(libraries, trial.failed_library))) continue;
    ProbeFailure failure = *trial.failure;
    failure.message = fmt::format("for {}, {}", program_library.subject, failure.message);
    return failure;
  }
  return std::nullopt;
}

// The check's one small kernel may fit in a cache where a real program's do not. Returns a failure if
// programs would fail, and otherwise only warns.
std::optional<ProbeFailure> failure_for_lack_of_room(const Context& context, const Targets& targets,
                                                     const ProbeOptions& options, const CheckScope& scope) {
  using enum CacheShortage::Effect;
  for (const auto& platform : targets.platforms) {
    const KnownRuntime* kind = known_runtimes().recognise(platform.library.filename());
    const auto shortage =
        cache_shortage(options, kind, platform.library, has(scope.with_optional_cache, platform.library));
    if (!shortage) continue;
    const std::string text = fmt::format(
        "the kernel cache {} {}", KernelCache::of(kind, options.environment).folder.string(), shortage->text);
    if (shortage->effect == programs_fail)
      return ProbeFailure{Stage::build, text + ", which is too little for programs"};
    context.console().warn(fmt::format("{}, so {}; name another folder in {}", text,
                                       shortage->effect == kernels_are_not_kept
                                           ? "programs may compile their kernels again on every run"
                                           : "a program may have failed to build a kernel",
                                       kind->cache.variable));
  }
  return std::nullopt;
}

int verify_all_runtimes(Context& context, const Arguments& arguments,
                        const std::optional<Descriptor>& junit) {
  const bool conformance = arguments.flag("--conformance");
  Comparison comparison = compare_runtimes(
      context, arguments,
      {conformance, conformance ? Thoroughness::all_kernels : Thoroughness::one_kernel_a_kind});
  if (junit) junit->write(junit_report(comparison.suites));
  append_new(comparison.failed_runs, comparison.wrong_answers);
  if (comparison.failed_runs.empty()) return 0;
  throw Error("{} failed", counted(comparison.failed_runs.size(), "check"))
      .quoting(join(comparison.failed_runs, "\n"));
}

CheckScope scope_from(const Arguments& arguments, const InstallLayout& layout) {
  CheckScope scope{arguments.flag("--deep"), arguments.flag("--conformance")};
  for (const auto& runtime : named_runtimes(layout, nullptr)) {
    if (runtime.manifest && has_our_compiler(*runtime.manifest))
      scope.with_our_compiler.push_back(real_path(runtime.library));
    if (runtime.manifest && runtime.manifest->has_feature(kSelfMendingCache))
      scope.self_mending.push_back(real_path(runtime.library));
    if (runtime.manifest && runtime.manifest->has_feature(kOptionalCache))
      scope.with_optional_cache.push_back(real_path(runtime.library));
  }
  return scope;
}

int run_verify(Context& context, const Arguments& arguments) {
  // The report is opened first, so that a wrong path fails at once, and an interrupted run leaves no stale
  // report.
  std::optional<Descriptor> junit;
  if (arguments.flag("--junit")) junit.emplace(arguments.text("--junit"), O_WRONLY | O_CREAT | O_TRUNC);
  if (asks_for_all_runtimes(arguments)) return verify_all_runtimes(context, arguments, junit);

  const ProbeSetup setup(context, arguments);
  const ProbeOptions& options = setup.options();
  Targets targets = find_targets(context, arguments, setup);
  context.result().update({{"devices", Json::array()}, {"failure", nullptr}});
  const CheckScope scope = scope_from(arguments, context.layout());
  if (targets.failures.empty()) {
    auto failure = failure_with_program_libraries(targets, options, scope);
    if (!failure) failure = failure_for_lack_of_room(context, targets, options, scope);
    if (failure) targets = {.failures = {*failure}};
  }
  const std::size_t warnings_on_set_up = context.console().warnings().size();
  std::vector<TestSuite> suites;
  for (const auto& failure : targets.failures) suites.push_back({"OpenCL", {{"find_device", "", failure}}});
  for (const auto& platform : targets.platforms) {
    for (const auto& device : platform.devices)
      suites.push_back(test_device(context, options, platform, device, scope));
  }
  if (junit) junit->write(junit_report(suites));

  for (const auto& suite : suites) {
    for (const auto& check : suite.checks) {
      if (!check.failure) continue;
      context.result()["failure"] = failure_json(*check.failure);
      const bool shown = targets.failures.empty();
      Error error = Error("{} failed {}", shown ? suite.name : "verification", check.failure->text())
                        .quoting(shown ? "" : check.failure->log);
      // With the first check passed, the set-up works, and the runtime's compiler is at fault.
      if (scope.conformance && !suite.checks.front().failure)
        throw std::move(error).hint("a PoCL that gets these right: {} install pocl", context.tool_command());
      throw std::move(error).hint("to find the cause: {} doctor", context.tool_command());
    }
  }
  if (context.console().warnings().size() == warnings_on_set_up) {
    context.print(fmt::format("Every result is right, on {}{}.", counted(suites.size(), "device"),
                              warnings_on_set_up > 0 ? ", but see the warning above" : ""));
    if (!setup.is_one_runtime() && options.environment.contains("OCL_ICD_VENDORS") &&
        options.environment.at("OCL_ICD_VENDORS") != variable("OCL_ICD_VENDORS"))
      context.console().note(fmt::format(
          "Programs in this shell reach it only through `{0} run` or `{0} env`.", context.tool_command()));
  } else {
    context.print(
        fmt::format("Kernels run on {}, but some kinds come out wrong. `{} verify --conformance` says more.",
                    counted(suites.size(), "device"), context.tool_command()));
  }
  return 0;
}

}  // namespace

CommandSpec verify_command() {
  return {.name = "verify",
          .summary = "Run a kernel and check its results",
          .options = with_device_options(
              {{"--all", "", "Every device of every platform, GPUs too"},
               {"--deep", "", "Also local memory and barriers, atomics, doubles, halves, images and maths"},
               {"--conformance", "", "Also kernels with known answers, for each kind of compiler fault"},
               {"--junit", "FILE", "Write a JUnit report, for CI"}}),
          .run = run_verify};
}

}  // namespace clb
