#include "store/state.hpp"

#include "base/inner_path.hpp"
#include "base/sha256.hpp"
#include "base/stored_json.hpp"
#include "store/generation_json.hpp"

namespace clb {

void to_json(Json& json, const IcdOverride& value) {
  json = {{"file", value.file}, {"bytes", value.bytes ? Json(*value.bytes) : Json()}, {"owner", value.owner}};
}

void from_json(const Json& json, IcdOverride& value) {
  value = {.file = json.at("file"), .owner = json.at("owner")};
  if (!json.at("bytes").is_null()) value.bytes = json.at("bytes");
}

void to_json(Json& json, const ConflictMode& mode) {
  json = spelling(mode);
}
void from_json(const Json& json, ConflictMode& mode) {
  mode = parse_enum<ConflictMode>(json.get<std::string>());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RemovedPackage, name, automatic)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Component, name, title, version, platform, library_prefix, environment,
                                   entry, library, cache_key, from_channel, asked, package, package_icd,
                                   requested_packages, added_packages, conflict, set_aside, removed_packages)

void to_json(Json& json, const Generation& generation) {
  json = {{"number", generation.number},         {"parent", generation.parent},
          {"created", generation.created},       {"reason", generation.reason},
          {"components", generation.components}, {"repairs", generation.repairs}};
  if (generation.parent_deleted) json["parent_deleted"] = *generation.parent_deleted;
}

void from_json(const Json& json, Generation& generation) {
  generation = {json.at("number"), json.at("parent"), json.at("created"), json.at("reason")};
  for (Json component : json.at("components").get<std::vector<Json>>()) {
    // Format 1 lacks these.
    component.emplace("from_channel", false);
    component.emplace("asked", Json::object());
    generation.components.push_back(component);
  }
  json.at("repairs").get_to(generation.repairs);
  if (json.contains("parent_deleted")) generation.parent_deleted = json.at("parent_deleted").get<bool>();
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(State, user_scope, vendors_folder, current, last_number, generations,
                                   added_packages, shielded_packages, created_folders)

void from_json(const Json& json, Journal& journal) {
  journal.from = json.at("from");
  if (!json.at("target").is_null()) journal.target = json.at("target").get<Generation>();
  json.at("packages").get_to(journal.packages);
}

namespace {

constexpr int kStateFormat = 2;
constexpr int kJournalFormat = 2;

}  // namespace

void check_generation(const Generation& generation, const std::string& origin) {
  for (const auto& component : generation.components) {
    const bool in_store = is_file_name(component.entry) && is_plain_inner_path(component.library);
    const bool sound = is_valid_name(component.recipe()) &&
                       (component.is_main() || (component.name == component.versioned_name() &&
                                                Version::parse(component.version))) &&
                       (component.entry.empty() ? !component.package.empty() : in_store) &&
                       std::ranges::all_of(component.environment,
                                           [](const auto& entry) { return is_variable_name(entry.first); });
    if (!sound)
      throw Error("{} is damaged: generation {} has a name that is not valid", origin, generation.number);
  }
  for (const auto& entry : generation.overrides()) {
    if (!entry.first.starts_with('/') || !entry.first.ends_with(".icd") || has(entry.first, '\0')) {
      throw Error("{} is damaged: {} is not the path of an .icd file", origin, json_text(entry.first));
    }
  }
}

const Generation* State::find(int number) const {
  static const Generation original{.reason = "the original set-up"};
  if (number == 0) return &original;
  for (const auto& generation : generations) {
    if (generation.number == number) return &generation;
  }
  return nullptr;
}

Strings State::entries() const {
  Strings names;
  for (const auto& generation : generations) {
    for (const auto& component : generation.builds()) append_new(names, Strings{component.entry});
  }
  return names;
}

std::string State::fingerprint() const {
  return sha256_of(json_text(Json::array({current, last_number, generations})));
}

bool State::has_lost_parent(const Generation& generation) const {
  // Without a record, any generation that is missing between the two may have been its parent.
  const auto between = std::ranges::count_if(generations, [&](const Generation& other) {
    return other.number > generation.parent && other.number < generation.number;
  });
  return generation.parent_deleted.value_or(between < generation.number - generation.parent - 1);
}

void State::drop_generations(const std::vector<int>& numbers) {
  for (auto& generation : generations) {
    while (generation.parent != 0 && has(numbers, generation.parent)) {
      generation.parent = find(generation.parent)->parent;
      generation.parent_deleted = true;
    }
  }
  std::erase_if(generations, [&](const Generation& generation) { return has(numbers, generation.number); });
}

std::string state_text(const State& state) {
  return stored_text(state, kStateFormat);
}

State parse_state(std::string_view text, const std::string& origin) {
  auto state = parse_stored<State>(text, kStateFormat, origin);
  int previous = 0;
  for (const auto& generation : state.generations) {
    if (generation.number <= previous || generation.number > state.last_number ||
        generation.parent >= generation.number || state.find(generation.parent) == nullptr) {
      throw Error("{} is damaged: generation {} is out of place", origin, generation.number);
    }
    check_generation(generation, origin);
    previous = generation.number;
  }
  if (state.find(state.current) == nullptr) {
    throw Error("{} is damaged: the current generation, {}, is not in it", origin, state.current);
  }
  return state;
}

std::string journal_text(const Journal& journal) {
  return stored_text({{"from", journal.from},
                      {"target", journal.target ? Json(*journal.target) : Json()},
                      {"packages", journal.packages}},
                     kJournalFormat);
}

Journal parse_journal(std::string_view text, const std::string& origin) {
  auto journal = parse_stored<Journal>(text, kJournalFormat, origin);
  if (journal.target) check_generation(*journal.target, origin);
  return journal;
}

}  // namespace clb
