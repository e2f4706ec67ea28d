#include <cmath>

#include "cli/commands/commands.hpp"
#include "cli/comparison.hpp"
#include "cli/device_options.hpp"
#include "verify/benchmark.hpp"

namespace clb {
namespace {

struct TimedDevice {
  Platform platform;
  Device device;
  // There is one for each kernel, in the order of benchmark_names().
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

std::string bench_table(const std::vector<TimedDevice>& timed_devices, const Strings& kernels) {
  const auto cell = [](double time) { return fmt::format("{:9.3f}", time); };
  // The bars compare the devices on each kernel. With only one device, they compare its kernels.
  const double slowest_of_first =
      std::ranges::max(timed_devices.front().results, {}, &BenchmarkResult::kernel_ms).kernel_ms;
  std::vector<Strings> rows{{"Kernel", "Device", " Write ms", "Kernel ms", "  Read ms"}};
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    double longest = 0;
    for (const auto& timed_device : timed_devices)
      longest = std::max(longest, timed_device.results[i].kernel_ms);
    if (timed_devices.size() == 1) longest = slowest_of_first;
    for (const auto& timed_device : timed_devices) {
      const BenchmarkResult& result = timed_device.results[i];
      Strings& row = rows.emplace_back(
          Strings{&timed_device == &timed_devices.front() ? kernels[i] : "", timed_device.tag()});
      if (result.timed()) {
        row.insert(row.end(), {cell(result.write_ms), cell(result.kernel_ms), cell(result.read_ms),
                               time_bar(result.kernel_ms, longest)});
      } else {
        row.insert(row.end(), {"", "", "", result.failure ? "FAILED" : "not run: " + result.unsupported});
      }
    }
  }
  double longest = timed_devices.size() == 1 ? slowest_of_first : 0;
  for (const auto& timed_device : timed_devices)
    longest = std::max(longest, timed_device.mean_kernel_ms().value_or(0));
  for (const auto& timed_device : timed_devices) {
    if (const auto mean = timed_device.mean_kernel_ms())
      rows.push_back({"geometric mean", timed_device.tag(), "", cell(*mean), "", time_bar(*mean, longest)});
  }
  return table_text(rows);
}

Json timed_device_json(const TimedDevice& timed_device, const Strings& kernels) {
  const auto mean = timed_device.mean_kernel_ms();
  Json json{{"platform", timed_device.platform.name}, {"platform_index", timed_device.platform.index},
            {"name", timed_device.device.name},       {"index", timed_device.device.index},
            {"type", timed_device.device.type},       {"geometric_mean_ms", mean ? Json(*mean) : Json()}};
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const BenchmarkResult& result = timed_device.results[i];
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
  const ProbeSetup setup(context, arguments);
  const ProbeOptions& options = setup.options();
  const Enumeration enumeration = enumerate_platforms(options);
  const Selection selection = selection_from(arguments);
  std::vector<TimedDevice> timed_devices;
  for (const auto& platform : select_platforms(enumeration, selection)) {
    for (const auto& device : platform.devices) timed_devices.push_back({platform, device});
  }
  if (enumeration.failure || timed_devices.empty()) {
    throw Error("{}", enumeration.failure   ? "listing the devices failed " + enumeration.failure->text()
                      : selection.narrows() ? "no device matches " + selection.text()
                                            : "no device was found")
        .hint("`{0} info` lists the devices; `{0} doctor` explains a missing one", context.tool_command());
  }

  const Strings kernels = benchmark_names();
  context.console().step(fmt::format("Timing {} on {}", counted(kernels.size(), "kernel"),
                                     counted(timed_devices.size(), "device")));
  Strings failures;
  // Devices take turns, so that a change in the machine's load falls on all alike.
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    for (auto& timed_device : timed_devices) {
      const auto& failure =
          timed_device.results
              .emplace_back(run_benchmark(options, timed_device.platform, timed_device.device, kernels[i]))
              .failure;
      if (failure)
        failures.push_back(
            fmt::format("{} on {} failed {}", kernels[i], timed_device.tag(), failure->text()));
    }
    context.console().progress(i + 1, kernels.size());
  }
  for (const auto& timed_device : timed_devices) {
    context.print(fmt::format("Device {}: {} ({})", timed_device.tag(), timed_device.device.name,
                              timed_device.platform.name));
    context.result()["devices"].push_back(timed_device_json(timed_device, kernels));
  }
  context.print("\n" + bench_table(timed_devices, kernels));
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
