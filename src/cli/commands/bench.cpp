#include <cmath>

#include "cli/commands/commands.hpp"
#include "cli/comparison.hpp"
#include "cli/device_options.hpp"
#include "verify/benchmark.hpp"

namespace clb {
namespace {

struct Contender {
  Platform platform;
  Device device;
  // By kernel, in the order of benchmark_names().
  std::vector<BenchmarkResult> results;

  std::string tag() const { return fmt::format("{}.{}", platform.index, device.index); }

  std::optional<double> mean_kernel_ms() const { return geometric_mean_ms(results); }
};

std::string time_bar(double time, double longest) {
  constexpr double kWidth = 30;
  std::string bar;
  bar.resize(longest > 0 ? static_cast<std::size_t>(std::max(1.0, std::round(kWidth * time / longest))) : 0,
             '#');
  return bar;
}

std::string bench_table(const std::vector<Contender>& contenders, const Strings& kernels) {
  const auto cell = [](double time) { return fmt::format("{:9.3f}", time); };
  // Bars compare the devices on each kernel; with one device, its kernels.
  const double slowest_of_first =
      std::ranges::max(contenders.front().results, {}, &BenchmarkResult::kernel_ms).kernel_ms;
  std::vector<Strings> rows{{"Kernel", "Device", " Write ms", "Kernel ms", "  Read ms"}};
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    double longest = 0;
    for (const auto& contender : contenders) longest = std::max(longest, contender.results[i].kernel_ms);
    if (contenders.size() == 1) longest = slowest_of_first;
    for (const auto& contender : contenders) {
      const BenchmarkResult& result = contender.results[i];
      Strings& row =
          rows.emplace_back(Strings{&contender == &contenders.front() ? kernels[i] : "", contender.tag()});
      if (result.timed()) {
        row.insert(row.end(), {cell(result.write_ms), cell(result.kernel_ms), cell(result.read_ms),
                               time_bar(result.kernel_ms, longest)});
      } else {
        row.insert(row.end(), {"", "", "", result.failure ? "FAILED" : "not run: " + result.unsupported});
      }
    }
  }
  double longest = contenders.size() == 1 ? slowest_of_first : 0;
  for (const auto& contender : contenders)
    longest = std::max(longest, contender.mean_kernel_ms().value_or(0));
  for (const auto& contender : contenders) {
    if (const auto mean = contender.mean_kernel_ms())
      rows.push_back({"geometric mean", contender.tag(), "", cell(*mean), "", time_bar(*mean, longest)});
  }
  return table_text(rows);
}

Json contender_json(const Contender& contender, const Strings& kernels) {
  const auto mean = contender.mean_kernel_ms();
  Json json{{"platform", contender.platform.name}, {"platform_index", contender.platform.index},
            {"name", contender.device.name},       {"index", contender.device.index},
            {"type", contender.device.type},       {"geometric_mean_ms", mean ? Json(*mean) : Json()}};
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const BenchmarkResult& result = contender.results[i];
    Json entry{{"name", kernels[i]},
               {"status", result.timed()   ? "passed"
                          : result.failure ? "failed"
                                           : "unsupported"}};
    if (result.timed())
      entry.update(
          {{"write_ms", result.write_ms}, {"kernel_ms", result.kernel_ms}, {"read_ms", result.read_ms}});
    json["kernels"].push_back(entry);
  }
  return json;
}

int run_bench(Context& context, const Arguments& arguments) {
  if (asks_for_all_runtimes(arguments)) {
    const Strings failures = compare_runtimes(context, arguments, {.speed = true}).failed_runs;
    if (failures.empty()) return 0;
    throw Error("{} failed", counted(failures.size(), "run")).quoting(join(failures, "\n"));
  }
  const View view(context, arguments);
  const ProbeOptions& options = view.options();
  const Survey survey = survey_platforms(options);
  const Selection selection = selection_from(arguments);
  std::vector<Contender> contenders;
  for (const auto& platform : select_platforms(survey, selection)) {
    for (const auto& device : platform.devices) contenders.push_back({platform, device});
  }
  if (survey.failure || contenders.empty()) {
    throw Error("{}", survey.failure        ? "listing the devices failed " + survey.failure->text()
                      : selection.narrows() ? "no device matches " + selection.text()
                                            : "no device was found")
        .hint("`{0} info` lists the devices; `{0} doctor` explains a missing one",
              context.command_for_site());
  }

  const Strings kernels = benchmark_names();
  context.console().step(fmt::format("Timing {} on {}", counted(kernels.size(), "kernel"),
                                     counted(contenders.size(), "device")));
  Strings failures;
  // Devices take turns, so that a change in the machine's load falls on all alike.
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    for (auto& contender : contenders) {
      const auto& failure =
          contender.results
              .emplace_back(run_benchmark(options, contender.platform, contender.device, kernels[i]))
              .failure;
      if (failure)
        failures.push_back(fmt::format("{} on {} failed {}", kernels[i], contender.tag(), failure->text()));
    }
    context.console().progress(i + 1, kernels.size());
  }
  for (const auto& contender : contenders) {
    context.print(
        fmt::format("Device {}: {} ({})", contender.tag(), contender.device.name, contender.platform.name));
    context.result()["devices"].push_back(contender_json(contender, kernels));
  }
  context.print("\n" + bench_table(contenders, kernels));
  if (!failures.empty())
    throw Error("{} failed", counted(failures.size(), "run")).quoting(join(failures, "\n"));
  return 0;
}

}  // namespace

CommandSpec bench_command() {
  return {.name = "bench",
          .summary = "Time ordinary kernels on each device, with results checked",
          .options = with_device_options({}),
          .run = run_bench};
}

}  // namespace clb
