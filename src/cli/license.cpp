#include "cli/license.hpp"

#include "build/channel_bundle.hpp"

namespace clb {

void have_license_accepted(Context& context, const ChannelSpec& spec) {
  const auto& license = spec.recipe->channel.license;
  if (!license) return;
  Console& console = context.console();
  const std::string text =
      fetch_license_text(spec, ChannelCache(context.layout().cache), context.fetch_policy(), console);
  if (context.accepts_license()) {
    console.note(trim(text) + "\n");
    console.note(fmt::format("With --accept-license, you accept the {}.", license->title));
  } else {
    console.say(trim(text) + "\n");
    if (!Console::can_ask()) {
      throw Error("{} is under the {}, shown above, and there is no terminal to ask on", spec.label(),
                  license->title)
          .hint("to accept it, pass --accept-license")
          .of_kind(ErrorKind::usage);
    }
    if (!Console::ask(fmt::format("Do you accept the {}?", license->title)))
      throw Error("the licence was declined");
  }
  context.result()["accepted_licenses"].push_back(license->title);
}

}  // namespace clb
