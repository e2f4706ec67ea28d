#include "ops/switch/step.hpp"

#include "base/inner_path.hpp"
#include "base/stored_json.hpp"
#include "store/generation_json.hpp"

namespace clb {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(IncomingBundle, file, sha256, entry)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AddPackages, missing)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MarkPackagesManual, needs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Switch, from, last_number, target, bundles, drifted)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cleanup, generations, entries, packages, everything)

namespace {

constexpr int kStepFormat = 2;

void check_step_names(const Step& step) {
  Strings entries;
  if (const auto* transition = std::get_if<Switch>(&step)) {
    check_generation(transition->target, "the step");
    for (const auto& bundle : transition->bundles) entries.push_back(bundle.entry);
  }
  if (const auto* cleanup = std::get_if<Cleanup>(&step)) entries = cleanup->entries;
  for (const auto& entry : entries) {
    if (!is_file_name(entry))
      throw Error("the step is damaged: {} is not a name in the store", json_text(entry));
  }
}

}  // namespace

std::string step_text(const StepRequest& request) {
  Json json{{"prefix", request.layout.prefix.root().string()},
            {"vendors", request.layout.vendors.string()},
            {"offline", request.offline},
            {"fingerprint", request.fingerprint}};
  if (const auto* step = std::get_if<AddPackages>(&request.step)) json["add_packages"] = *step;
  if (const auto* step = std::get_if<MarkPackagesManual>(&request.step)) json["shield_packages"] = *step;
  if (const auto* step = std::get_if<Switch>(&request.step)) {
    json["switch"] = *step;
    if (step->may_come_first) json["allow_first"] = true;
  }
  if (const auto* step = std::get_if<Cleanup>(&request.step)) json["cleanup"] = *step;
  // The text is one line, for sudo's log.
  return json_text(Json::parse(stored_text(json, kStepFormat)), -1);
}

StepRequest parse_step(const std::string& text) {
  try {
    const Json json = parse_stored_object(text, kStepFormat, "the step");
    StepRequest request{.layout = {.prefix = Prefix(json.at("prefix").get<std::string>()),
                                   .vendors = json.at("vendors").get<std::string>()},
                        .offline = json.at("offline"),
                        .fingerprint = json.at("fingerprint")};
    if (json.contains("add_packages")) request.step = json["add_packages"].get<AddPackages>();
    if (json.contains("shield_packages")) request.step = json["shield_packages"].get<MarkPackagesManual>();
    if (json.contains("switch")) request.step = json["switch"].get<Switch>();
    if (auto* transition = std::get_if<Switch>(&request.step))
      transition->may_come_first = json.value("allow_first", false);
    if (json.contains("cleanup")) request.step = json["cleanup"].get<Cleanup>();
    check_step_names(request.step);
    return request;
  } catch (const Json::exception& cause) {
    throw damaged_json("the step", cause);
  }
}

}  // namespace clb
