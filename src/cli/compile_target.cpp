#include "cli/compile_target.hpp"

#include "cli/device_dump.hpp"
#include "ops/locate/gather_facts.hpp"
#include "ops/proof/proof.hpp"

namespace clb {
namespace {

bool has_spirv_device(const Enumeration& enumeration) {
  return std::ranges::any_of(enumeration.platforms, [](const Platform& platform) {
    return std::ranges::any_of(platform.devices, &Device::takes_spirv);
  });
}

Error no_spirv_here(Context& context, const Arguments& arguments, const CompileTarget& target) {
  Error error("{} ({}) does not take SPIR-V", target.device.name, target.platform.name);
  const auto runtimes = named_runtimes(context.layout(), host_package_manager(true, context.console()).get());
  for (const auto& runtime : runtimes) {
    if (has_spirv_device(enumerate_platforms(ProbeSetup(context, arguments, runtime).options())))
      error.hints.push_back(fmt::format("this one does: --runtime {}", runtime.handle(runtimes)));
  }
  if (!error.hints.empty()) return error;
  for (const auto& [name, recipe] : context.catalog().recipes()) {
    if (!recipe.channel.spirv || recipe.channel.releases.empty()) continue;
    error.hints.push_back(fmt::format("{0} {1} does: {2} install {3}@{1} --from {4}", recipe.title,
                                      recipe.channel.releases.front().version.text(), context.tool_command(),
                                      name, kChannel));
  }
  return error;
}

}  // namespace

CompileTarget choose_compile_target(Context& context, const Arguments& arguments, const ProbeSetup& setup,
                                    bool for_spirv) {
  const Selection selection = selection_from(arguments);
  const ProbeOptions& options = setup.options();
  const Enumeration enumeration = enumerate_platforms(options);
  const auto refusal = [&](const std::string& reason, const std::string& details) {
    return Error("{}", reason).quoting(details).hint("to find the cause: {} doctor", context.tool_command());
  };
  if (enumeration.failure) {
    const ProbeFailure failure = first_failing_driver(enumeration, options).value_or(*enumeration.failure);
    throw refusal("OpenCL failed " + failure.text(), failure.log);
  }
  std::vector<std::size_t> ours;
  for (const auto& component : setup.generation().runtimes()) {
    const Platform* platform = platform_of(component, context.layout(), enumeration);
    if (platform != nullptr && !platform->devices.empty()) {
      ours.push_back(platform->index);
    } else if (!selection.narrows()) {
      throw refusal(component.label() + " is installed, but offers no device",
                    short_device_dump(enumeration));
    }
  }
  std::vector<CompileTarget> targets;
  for (const auto& platform : select_platforms(enumeration, selection)) {
    for (const auto& device : platform.devices) {
      if (selection.narrows() || setup.is_one_runtime() || has(ours, platform.index) || device.type == "CPU")
        targets.push_back({platform, device});
    }
  }
  if (!targets.empty()) {
    CompileTarget best = std::ranges::max(targets, {}, [&](const CompileTarget& target) {
      return std::tuple(for_spirv && target.device.takes_spirv(), has(ours, target.platform.index),
                        target.device.type == "CPU");
    });
    if (for_spirv && !best.device.takes_spirv()) throw no_spirv_here(context, arguments, best);
    return best;
  }
  if (enumeration.device_count() == 0)
    throw refusal("there is no device to compile for", short_device_dump(enumeration));
  throw Error("{}", selection.narrows() ? "no device matches " + selection.text()
                                        : "no CPU device was found; --device picks another")
      .quoting(short_device_dump(enumeration));
}

}  // namespace clb
