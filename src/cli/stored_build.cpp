#include "cli/stored_build.hpp"

#include "base/error.hpp"
#include "plan/typed_name.hpp"
#include "recipe/catalog.hpp"
#include "store/entries.hpp"

namespace clb {
namespace {

// Returns the store's builds that NAME@VERSION, an id or the start of one could mean.
std::vector<Manifest> builds_matching(const std::string& text, const Prefix& prefix, Strings& all_choices) {
  const TypedName typed = TypedName::parse(text);
  std::vector<Manifest> matching;
  for (const auto& entry : list_entries(prefix)) {
    const auto manifest = entry_manifest(prefix, entry);
    if (!manifest) continue;
    all_choices.push_back(fmt::format("{}@{}", manifest->name, manifest->version));
    const bool by_name = manifest->name == typed.name && typed.allows(*manifest);
    const bool by_id = !contains(text, "@") && typed.name.size() >= 4 &&
                       (entry == typed.name || id_of_entry(entry).starts_with(typed.name));
    if (by_name || by_id) matching.push_back(*manifest);
  }
  return matching;
}

}  // namespace

Manifest choose_stored_build(const std::string& text, const Prefix& prefix, const std::string& command) {
  Strings all;
  const std::vector<Manifest> matching = builds_matching(text, prefix, all);
  if (matching.size() == 1) return matching.front();
  if (matching.empty()) {
    Strings choices;
    append_new(choices, all);
    throw Error("the store has no build {}", text)
        .hint("{}", choices.empty() ? "it is empty; start with: clbootstrap install pocl"
                                    : "it has " + listing(choices) + "; `clbootstrap install` gets others");
  }
  Error error = Error("{} could mean {} builds", text, matching.size()).of_kind(ErrorKind::usage);
  for (const auto& manifest : matching) {
    error.hints.push_back(fmt::format("clbootstrap {} {}   # {} {}, {}", command,
                                      id_of_entry(manifest.entry_name()), manifest.title, manifest.version,
                                      manifest.built.summary()));
  }
  throw std::move(error);
}

}  // namespace clb
