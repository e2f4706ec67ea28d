#include "cli/comparison.hpp"

#include <cmath>
#include <deque>

#include "cli/device_options.hpp"
#include "ops/locate/gather_facts.hpp"
#include "verify/benchmark.hpp"

namespace clb {
namespace {

struct ComparedRuntime {
  NamedRuntime runtime;
  std::string handle;
  ProbeOptions options;
  Platform platform;
  Device device;
  // Vector add, then each kind of known answer.
  std::vector<CheckResult> checks;
  std::vector<BenchmarkResult> times;

  bool works() const { return !checks.front().failure; }
};

// Returns nothing for a runtime that does not match the selection, or that is expected to have no device,
// such as a GPU's driver without the card.
std::optional<ComparedRuntime> start_comparing(const NamedRuntime& runtime, const ProbeOptions& options,
                                               const Selection& selection) {
  ComparedRuntime compared{.runtime = runtime, .options = options};
  const Enumeration enumeration = enumerate_platforms(options);
  for (const auto& platform :
       enumeration.failure ? std::vector<Platform>{} : select_platforms(enumeration, selection)) {
    if (platform.devices.empty() || !platform.cpu_or_first_device().has_compiler()) continue;
    compared.platform = platform;
    compared.device = platform.cpu_or_first_device();
    compared.checks = {run_check(options, platform, compared.device, "vector_add")};
    return compared;
  }
  if (!enumeration.failure && (!runtime.manifest || enumeration.device_count() > 0)) return std::nullopt;
  compared.checks = {
      {"vector_add", "", enumeration.failure.value_or(ProbeFailure{Stage::device, "it has no device"})}};
  return compared;
}

std::string answer_cell(const ComparedRuntime& compared, const std::string& name) {
  const auto check = std::ranges::find(compared.checks, name, &CheckResult::name);
  if (check == compared.checks.end() || !check->unsupported.empty()) return "-";
  return !check->failure ? "right" : check->failure->stage == Stage::compare ? "WRONG" : "FAILS";
}

std::string time_cell(const ComparedRuntime& compared, std::size_t kernel) {
  if (kernel >= compared.times.size()) return "-";
  const BenchmarkResult& result = compared.times[kernel];
  return result.timed() ? fmt::format("{:.3f}", result.kernel_ms) : result.failure ? "FAILS" : "-";
}

std::string comparison_table(const std::vector<ComparedRuntime>& compared_runtimes, const Strings& kernels) {
  std::vector<Strings> rows;
  const auto add_row = [&](const std::string& label,
                           const std::function<std::string(const ComparedRuntime&)>& cell) {
    Strings& row = rows.emplace_back(Strings{label});
    std::ranges::transform(compared_runtimes, std::back_inserter(row), cell);
  };
  add_row("", &ComparedRuntime::handle);
  double best = HUGE_VAL;
  for (const auto& compared : compared_runtimes)
    best = std::min(best, geometric_mean_ms(compared.times).value_or(best));
  for (std::size_t i = 0; i < kernels.size(); ++i)
    add_row(kernels[i] + ", ms", [&](const ComparedRuntime& compared) { return time_cell(compared, i); });
  if (!kernels.empty()) {
    add_row("Time, against the fastest", [&](const ComparedRuntime& compared) {
      const auto mean = geometric_mean_ms(compared.times);
      return mean ? fmt::format("{:.2f}", *mean / best) : "-";
    });
  }
  for (const auto& check : std::ranges::max(compared_runtimes, {}, [](const ComparedRuntime& compared) {
                             return compared.checks.size();
                           }).checks)
    add_row(replace_all(check.name, "_", " "),
            [&](const ComparedRuntime& compared) { return answer_cell(compared, check.name); });
  add_row("Right answers", [](const ComparedRuntime& compared) {
    const auto right = std::ranges::count_if(compared.checks, [](const CheckResult& check) {
      return !check.failure && check.unsupported.empty();
    });
    return fmt::format("{} of {}", right, std::ranges::count(compared.checks, "", &CheckResult::unsupported));
  });
  return table_text(rows);
}

const char* status_word(const std::optional<ProbeFailure>& failure, const std::string& unsupported) {
  return failure ? "failed" : unsupported.empty() ? "passed" : "unsupported";
}

Json compared_runtime_json(const ComparedRuntime& compared, const Strings& kernels) {
  const auto mean = geometric_mean_ms(compared.times);
  Json json{{"runtime", compared.handle},
            {"description", compared.runtime.description()},
            {"standing", spelling(compared.runtime.status)},
            {"device", compared.device.name},
            {"geometric_mean_ms", mean ? Json(*mean) : Json()},
            {"kernels", Json::array()}};
  for (std::size_t i = 0; i < compared.times.size(); ++i) {
    const BenchmarkResult& result = compared.times[i];
    json["kernels"].push_back({{"name", kernels[i]},
                               {"status", status_word(result.failure, result.unsupported)},
                               {"kernel_ms", result.timed() ? Json(result.kernel_ms) : Json()}});
  }
  for (const auto& check : compared.checks) {
    json["answers"].push_back({{"name", check.name},
                               {"status", status_word(check.failure, check.unsupported)},
                               {"message", check.failure ? Json(check.failure->message) : Json()}});
  }
  return json;
}

void add_failures(const ComparedRuntime& compared, const Strings& kernels, Comparison& comparison) {
  for (const auto& check : compared.checks) {
    if (!check.failure) continue;
    (compared.works() ? comparison.wrong_answers : comparison.failed_runs)
        .push_back(compared.handle + ": " + check.failure->message);
  }
  for (std::size_t i = 0; i < compared.times.size(); ++i) {
    if (const auto& failure = compared.times[i].failure)
      comparison.failed_runs.push_back(
          fmt::format("{}: {} failed {}", compared.handle, kernels[i], failure->text()));
  }
}

}  // namespace

Comparison compare_runtimes(Context& context, const Arguments& arguments, const ComparisonScope& scope) {
  const auto runtimes = named_runtimes(context.layout(), host_package_manager(true, context.console()).get());
  std::deque<ProbeSetup> setups;
  std::vector<ComparedRuntime> compared_runtimes;
  for (const auto& runtime : runtimes) {
    auto compared = start_comparing(runtime, setups.emplace_back(context, arguments, runtime).options(),
                                    selection_from(arguments));
    if (!compared) continue;
    compared->handle = runtime.handle(runtimes);
    // Known answers are for CPUs: a fault can hang a graphics card.
    if (compared->works() && (compared->device.type == "CPU" || scope.answers == Thoroughness::all_kernels)) {
      context.console().step("Checking the answers of " + compared->handle);
      for (auto& result :
           check_known_answers(compared->options, compared->platform, compared->device, scope.answers))
        compared->checks.push_back(std::move(result));
    }
    compared_runtimes.push_back(std::move(*compared));
  }
  if (compared_runtimes.empty())
    throw Error("no runtime has a device").hint("{} install pocl", context.tool_command());

  const Strings kernels = scope.speed ? benchmark_names() : Strings{};
  if (scope.speed) context.console().step("Timing " + counted(kernels.size(), "kernel"));
  // The runtimes take turns, so that a change in the machine's load affects all alike.
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    for (auto& compared : compared_runtimes) {
      if (compared.works())
        compared.times.push_back(
            run_benchmark(compared.options, compared.platform, compared.device, kernels[i]));
    }
    context.console().progress(i + 1, kernels.size());
  }

  Comparison comparison;
  std::vector<Strings> legend;
  for (const auto& compared : compared_runtimes) {
    legend.push_back({compared.handle, spelling(compared.runtime.status), compared.runtime.description()});
    context.result()["runtimes"].push_back(compared_runtime_json(compared, kernels));
    comparison.suites.push_back({compared.handle, compared.checks});
    add_failures(compared, kernels, comparison);
  }
  context.print(table_text(legend) + "\n\n" + comparison_table(compared_runtimes, kernels));
  return comparison;
}

}  // namespace clb
