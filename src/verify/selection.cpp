#include "verify/selection.hpp"

namespace clb {
namespace {

bool matches(const std::string& wanted, std::size_t index, const std::string& name) {
  const std::string text = lowercase(trim(wanted));
  // Model numbers such as 4090 are parts of names.
  if (text.size() <= 2 && parse_integer(text)) return text == std::to_string(index);
  return contains(lowercase(name), text);
}

}  // namespace

std::string Selection::text() const {
  Strings parts;
  if (!platform.empty()) parts.push_back("--platform \"" + platform + "\"");
  if (!device.empty()) parts.push_back("--device \"" + device + "\"");
  return listing(parts);
}

std::vector<Platform> select_platforms(const Enumeration& enumeration, const Selection& selection) {
  std::vector<Platform> chosen;
  for (Platform platform : enumeration.platforms) {
    // The name "PoCL" appears only in its platform's version string.
    if (!matches(selection.platform, platform.index, platform.name) &&
        !has(words(lowercase(platform.properties.value("version", ""))),
             lowercase(trim(selection.platform)))) {
      continue;
    }
    std::erase_if(platform.devices, [&](const Device& device) {
      return !matches(selection.device, device.index, device.name) &&
             lowercase(device.type) != lowercase(trim(selection.device));
    });
    if (selection.device.empty() || !platform.devices.empty()) chosen.push_back(std::move(platform));
  }
  return chosen;
}

}  // namespace clb
