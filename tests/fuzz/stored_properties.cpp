// The JSON that root acts on.
#include <climits>

#include "base/json.hpp"
#include "bundle/manifest.hpp"
#include "ops/switch/step.hpp"
#include "properties.hpp"
#include "store/state.hpp"

namespace clb::fuzz {
namespace {

// Fields that only one of the two has are left aside.
void require_same_values(const Json& given, const Json& read) {
  if (given.is_object() && read.is_object()) {
    for (const auto& field : read.items()) {
      if (given.contains(field.key())) require_same_values(given[field.key()], field.value());
    }
  } else if (given.is_array() && read.is_array() && given.size() == read.size()) {
    for (std::size_t i = 0; i < given.size(); ++i) require_same_values(given[i], read[i]);
  } else if (given.is_boolean() && read.is_number()) {
    require(read == (given == true ? 1 : 0), "where a number is wanted, the library reads true as 1");
  } else {
    require(given.type() == read.type() && given == read, "what is read is what the file says");
  }
}

template <typename Parse, typename Write>
auto read_faithfully(const std::string& input, const std::string& origin, Parse parse, Write write) {
  auto value = unless_refused(origin, [&] { return parse(input, origin); });
  if (value) {
    const std::string written = write(*value);
    Json given = Json::parse(input);
    given.erase("format");  // what is written may have another
    require_same_values(given, Json::parse(written));
    require(write(parse(written, origin)) == written, "what is written reads back the same");
  }
  return value;
}

bool is_one_name(const std::string& name) {
  return stays_inside(name) && !has(name, '/');
}

void require_shell_names(const Variables& environment) {
  for (const auto& entry : environment)
    require(is_variable_name(entry.first), "a shell can be given the variables' names");
}

void require_harmless(const Generation& generation) {
  for (const auto& component : generation.components) {
    require(is_one_name(component.name), "a runtime's name is a file's name");
    require(!component.package.empty() || (is_one_name(component.entry) && stays_inside(component.library)),
            "a build of ours lies in the store");
    require_shell_names(component.environment);
  }
  for (const auto& entry : generation.overrides()) {
    const std::string_view for_the_kernel = entry.first.c_str();  // NOLINT(readability-redundant-string-cstr)
    require(for_the_kernel.starts_with('/') && for_the_kernel.ends_with(".icd"), "only .icd files are moved");
  }
}

}  // namespace

bool check_state(const std::string& input) {
  auto state = read_faithfully(input, "state.json", parse_state, state_text);
  if (!state) return false;
  require(state->find(state->current) != nullptr, "the current generation exists");
  require(state->last_number >= 0 && state->last_number < INT_MAX, "a next generation can be numbered");
  std::vector<int> others;
  for (const auto& generation : state->generations) {
    require_harmless(generation);
    require(state->find(generation.number) == &generation, "a number names one generation");
    require(generation.parent < generation.number && state->find(generation.parent) != nullptr,
            "rolling back ends at generation 0");
    if (generation.number != state->current) others.push_back(generation.number);
  }
  state->drop_generations(others);
  require(parse_state(state_text(*state), "state.json").active().parent == 0, "gc leaves a sound state");
  return true;
}

bool check_journal(const std::string& input) {
  const auto journal = read_faithfully(input, "journal.json", parse_journal, journal_text);
  if (journal && journal->target) require_harmless(*journal->target);
  return journal.has_value();
}

bool check_manifest(const std::string& input) {
  const auto manifest = read_faithfully(input, "manifest.json", parse_manifest, manifest_text);
  if (!manifest) return false;
  require(is_one_name(manifest->entry_name()), "an entry is one folder of the store");
  require(stays_inside(manifest->library), "the library lies in the bundle");
  const Kit kit = manifest->kit.value_or(Kit{});
  for (const auto& variables : {manifest->runtime.environment, kit.search_paths, kit.variables})
    require_shell_names(variables);
  const std::uint64_t total = manifest->total_size();
  for (const auto& file : manifest->files) {
    require(stays_inside(file.path), "every file lies in the bundle");
    require(file.size <= total, "the sizes add up without overflow");
  }
  for (const auto& place : manifest->channel.value_or(ChannelProvenance{}).own_paths)
    require(stays_inside(place.file) && place.offset + place.room <= total,
            "only its own bytes are rewritten");
  // Or installing it would leave a state that no later run could read.
  const Component installed{.name = manifest->name,
                            .environment = manifest->runtime.environment,
                            .entry = manifest->entry_name(),
                            .library = manifest->library};
  parse_journal(journal_text({.target = Generation{.number = 1, .components = {installed}}}), "journal.json");
  return true;
}

bool check_step(const std::string& input) {
  const auto parse = [](const std::string& text, const std::string& /*origin*/) { return parse_step(text); };
  const auto request = read_faithfully(input, "the step", parse, step_text);
  if (!request) return false;
  Strings entries;
  if (const auto* transition = std::get_if<Switch>(&request->step)) {
    require_harmless(transition->target);
    // Or a crash would leave a journal that no later run could read.
    parse_journal(journal_text({.from = transition->from, .target = transition->target}), "journal.json");
    for (const auto& bundle : transition->bundles) entries.push_back(bundle.entry);
  }
  if (const auto* cleanup = std::get_if<Cleanup>(&request->step)) entries = cleanup->entries;
  for (const auto& entry : entries) require(is_one_name(entry), "only entries of the store are touched");
  return true;
}

}  // namespace clb::fuzz
