#include "cli/comparison.hpp"

#include <cmath>
#include <deque>

#include "cli/device_options.hpp"
#include "ops/facts.hpp"
#include "verify/benchmark.hpp"

namespace clb {
namespace {

struct Entrant {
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

// Nothing for one that does not match, or that rightly has no device, as a GPU's driver without the card.
std::optional<Entrant> enter(const NamedRuntime& runtime, const ProbeOptions& options,
                             const Selection& selection) {
  Entrant entrant{.runtime = runtime, .options = options};
  const Survey survey = survey_platforms(options);
  for (const auto& platform :
       survey.failure ? std::vector<Platform>{} : select_platforms(survey, selection)) {
    if (platform.devices.empty() || !platform.cpu_or_first_device().has_compiler()) continue;
    entrant.platform = platform;
    entrant.device = platform.cpu_or_first_device();
    entrant.checks = {run_check(options, platform, entrant.device, "vector_add")};
    return entrant;
  }
  if (!survey.failure && (!runtime.manifest || survey.device_count() > 0)) return std::nullopt;
  entrant.checks = {
      {"vector_add", "", survey.failure.value_or(ProbeFailure{Stage::device, "it has no device"})}};
  return entrant;
}

std::string answer_cell(const Entrant& entrant, const std::string& name) {
  const auto check = std::ranges::find(entrant.checks, name, &CheckResult::name);
  if (check == entrant.checks.end() || !check->unsupported.empty()) return "-";
  return !check->failure ? "right" : check->failure->stage == Stage::compare ? "WRONG" : "FAILS";
}

std::string time_cell(const Entrant& entrant, std::size_t kernel) {
  if (kernel >= entrant.times.size()) return "-";
  const BenchmarkResult& result = entrant.times[kernel];
  return result.timed() ? fmt::format("{:.3f}", result.kernel_ms) : result.failure ? "FAILS" : "-";
}

std::string comparison_table(const std::vector<Entrant>& entrants, const Strings& kernels) {
  std::vector<Strings> rows;
  const auto add_row = [&](const std::string& label, const std::function<std::string(const Entrant&)>& cell) {
    Strings& row = rows.emplace_back(Strings{label});
    std::ranges::transform(entrants, std::back_inserter(row), cell);
  };
  add_row("", &Entrant::handle);
  double best = HUGE_VAL;
  for (const auto& entrant : entrants) best = std::min(best, geometric_mean_ms(entrant.times).value_or(best));
  for (std::size_t i = 0; i < kernels.size(); ++i)
    add_row(kernels[i] + ", ms", [&](const Entrant& entrant) { return time_cell(entrant, i); });
  if (!kernels.empty()) {
    add_row("Time, against the fastest", [&](const Entrant& entrant) {
      const auto mean = geometric_mean_ms(entrant.times);
      return mean ? fmt::format("{:.2f}", *mean / best) : "-";
    });
  }
  for (const auto& check :
       std::ranges::max(entrants, {}, [](const Entrant& entrant) { return entrant.checks.size(); }).checks)
    add_row(replace_all(check.name, "_", " "),
            [&](const Entrant& entrant) { return answer_cell(entrant, check.name); });
  add_row("Right answers", [](const Entrant& entrant) {
    const auto right = std::ranges::count_if(
        entrant.checks, [](const CheckResult& check) { return !check.failure && check.unsupported.empty(); });
    return fmt::format("{} of {}", right, std::ranges::count(entrant.checks, "", &CheckResult::unsupported));
  });
  return table_text(rows);
}

const char* status_word(const std::optional<ProbeFailure>& failure, const std::string& unsupported) {
  return failure ? "failed" : unsupported.empty() ? "passed" : "unsupported";
}

Json entrant_json(const Entrant& entrant, const Strings& kernels) {
  const auto mean = geometric_mean_ms(entrant.times);
  Json json{{"runtime", entrant.handle},
            {"description", entrant.runtime.description()},
            {"standing", spelling(entrant.runtime.standing)},
            {"device", entrant.device.name},
            {"geometric_mean_ms", mean ? Json(*mean) : Json()},
            {"kernels", Json::array()}};
  for (std::size_t i = 0; i < entrant.times.size(); ++i) {
    const BenchmarkResult& result = entrant.times[i];
    json["kernels"].push_back({{"name", kernels[i]},
                               {"status", status_word(result.failure, result.unsupported)},
                               {"kernel_ms", result.timed() ? Json(result.kernel_ms) : Json()}});
  }
  for (const auto& check : entrant.checks) {
    json["answers"].push_back({{"name", check.name},
                               {"status", status_word(check.failure, check.unsupported)},
                               {"message", check.failure ? Json(check.failure->message) : Json()}});
  }
  return json;
}

void add_failures(const Entrant& entrant, const Strings& kernels, Comparison& comparison) {
  for (const auto& check : entrant.checks) {
    if (!check.failure) continue;
    (entrant.works() ? comparison.wrong_answers : comparison.failed_runs)
        .push_back(entrant.handle + ": " + check.failure->message);
  }
  for (std::size_t i = 0; i < entrant.times.size(); ++i) {
    if (const auto& failure = entrant.times[i].failure)
      comparison.failed_runs.push_back(
          fmt::format("{}: {} failed {}", entrant.handle, kernels[i], failure->text()));
  }
}

}  // namespace

Comparison compare_runtimes(Context& context, const Arguments& arguments, const ComparisonScope& scope) {
  const auto runtimes = named_runtimes(context.site(), host_package_manager(true, context.console()).get());
  std::deque<View> views;
  std::vector<Entrant> entrants;
  for (const auto& runtime : runtimes) {
    auto entrant =
        enter(runtime, views.emplace_back(context, arguments, runtime).options(), selection_from(arguments));
    if (!entrant) continue;
    entrant->handle = runtime.handle(runtimes);
    // Known answers are for CPUs: a fault can hang a graphics card.
    if (entrant->works() && (entrant->device.type == "CPU" || scope.answers == Thoroughness::all_kernels)) {
      context.console().step("Checking the answers of " + entrant->handle);
      for (auto& result :
           check_known_answers(entrant->options, entrant->platform, entrant->device, scope.answers))
        entrant->checks.push_back(std::move(result));
    }
    entrants.push_back(std::move(*entrant));
  }
  if (entrants.empty())
    throw Error("no runtime has a device").hint("{} install pocl", context.command_for_site());

  const Strings kernels = scope.speed ? benchmark_names() : Strings{};
  if (scope.speed) context.console().step("Timing " + counted(kernels.size(), "kernel"));
  // They take turns, so that a change in the machine's load falls on all alike.
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    for (auto& entrant : entrants) {
      if (entrant.works())
        entrant.times.push_back(run_benchmark(entrant.options, entrant.platform, entrant.device, kernels[i]));
    }
    context.console().progress(i + 1, kernels.size());
  }

  Comparison comparison;
  std::vector<Strings> legend;
  for (const auto& entrant : entrants) {
    legend.push_back({entrant.handle, spelling(entrant.runtime.standing), entrant.runtime.description()});
    context.result()["runtimes"].push_back(entrant_json(entrant, kernels));
    comparison.suites.push_back({entrant.handle, entrant.checks});
    add_failures(entrant, kernels, comparison);
  }
  context.print(table_text(legend) + "\n\n" + comparison_table(entrants, kernels));
  return comparison;
}

}  // namespace clb
