#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "cli/device_dump.hpp"
#include "ops/proof.hpp"

namespace clb {
namespace {

int run_verify(Context& context, const Arguments& /*arguments*/) {
  const Site& site = context.site();
  const State state = site.prefix.read_state();
  const ProbeOptions options{.environment = environment_for_looking(site, state.active())};
  const Survey survey = survey_platforms(options);
  if (survey.failure)
    throw Error("verification failed {}", survey.failure->text()).quoting(survey.failure->log);
  const auto& components = state.active().components;
  for (const auto& platform : survey.platforms) {
    if (!components.empty() && platform_of(components.front(), site, survey) != &platform) continue;
    for (const auto& device : platform.devices) {
      if (device.type != "CPU") continue;
      if (const auto failure = run_kernel(options, platform, device)) {
        throw Error("{} failed {}", device.name, failure->text()).quoting(failure->log);
      }
      context.print(fmt::format("Vector add is right on {} ({}).", device.name, platform.name));
      return 0;
    }
  }
  throw Error("no CPU device{} was found", components.empty() ? "" : " of " + components.front().label());
}

}  // namespace

CommandSpec verify_command() {
  return {.name = "verify", .summary = "Run a kernel and check its results", .run = run_verify};
}

}  // namespace clb
