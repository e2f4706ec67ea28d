#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "cli/device_dump.hpp"

namespace clb {
namespace {

int run_info(Context& context, const Arguments& /*arguments*/) {
  const Site& site = context.site();
  const Survey survey =
      survey_platforms({.environment = environment_for_looking(site, site.prefix.read_state().active())});
  if (survey.failure)
    throw Error("listing the platforms failed {}", survey.failure->text()).quoting(survey.failure->log);
  context.result().update({{"loader", {{"library", survey.loader.string()}}}, {"platforms", Json::array()}});
  for (const auto& platform : survey.platforms) {
    Json json = platform.properties;
    json["devices"] = Json::array();
    for (const auto& device : platform.devices) json["devices"].push_back(device.properties);
    context.result()["platforms"].push_back(json);
  }
  context.print("Loader: " + survey.loader.string() + "\n" + short_device_dump(survey));
  return survey.platforms.empty() ? 1 : 0;
}

}  // namespace

CommandSpec info_command() {
  return {.name = "info", .summary = "Show the loader, the platforms and their devices", .run = run_info};
}

}  // namespace clb
