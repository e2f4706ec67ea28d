#include "plan/typed_name.hpp"

#include <algorithm>
#include <functional>

#include "base/error.hpp"
#include "plan/origin.hpp"

namespace clb {

TypedName TypedName::parse(std::string_view text) {
  for (const Origin* candidate : all_origins()) {
    const std::string& suffix = candidate->traits.suffix;
    const std::string whole = lowercase(trim(text));
    if (!whole.ends_with(suffix) || std::ranges::count(whole, '+') > 1) continue;
    TypedName typed = parse(whole.substr(0, whole.size() - suffix.size()));
    typed.origin = candidate;
    return typed;
  }
  const auto at = text.find('@');
  TypedName typed{.name = lowercase(trim(text.substr(0, at)))};
  if (at == std::string_view::npos) return typed;
  const std::string version = lowercase(trim(text.substr(at + 1)));
  typed.latest = version == "latest";
  typed.version = Version::parse(version);
  if (!typed.latest && !typed.version) {
    throw Error("\"{}\" is not a version", version)
        .hint("write NAME@VERSION, such as pocl@7.1, or NAME@latest")
        .of_kind(ErrorKind::usage);
  }
  return typed;
}

std::string TypedName::text() const {
  return name + (version || latest ? "@" + version_text() : "") +
         (origin == nullptr ? "" : origin->traits.suffix);
}

bool TypedName::allows(const std::string& candidate) const {
  return !version || Version::parse(candidate).value_or(Version()).starts_with(*version);
}

bool TypedName::allows(const Component& component) const {
  return allows(component.version) && (origin == nullptr || origin->has_suffix_of(Origin::of(component)));
}

bool TypedName::allows(const Manifest& manifest) const {
  return allows(manifest.version) && (origin == nullptr || origin->has_suffix_of(Origin::of(manifest)));
}

const ChannelRelease* channel_release(const Recipe& recipe, const TypedName& typed) {
  for (const auto& release : recipe.channel.releases) {
    if (typed.allows(release.version.text())) return &release;
  }
  return nullptr;
}

std::vector<const Release*> candidate_releases(const Recipe& recipe, const TypedName& typed, bool vanilla) {
  std::vector<const Release*> matching;
  Strings pinned;
  for (const auto& release : recipe.releases) {
    pinned.push_back(release.version.text());
    if (!typed.version || release.version.starts_with(*typed.version)) matching.push_back(&release);
  }
  if (typed.version && matching.empty()) {
    throw Error("{} {} is not a pinned release", recipe.title, typed.version->text())
        .hint("the pinned releases are {}", pinned.empty() ? "none" : listing(pinned))
        .of_kind(ErrorKind::usage);
  }
  if (typed.latest && !matching.empty()) {
    const auto ours = std::ranges::find(matching, false, &Release::vanilla_only);
    return {vanilla || ours == matching.end() ? matching.front() : *ours};
  }
  const auto is_tested = [](const Release* release) { return release->tested; };
  if (std::any_of(matching.begin(), matching.end(), is_tested))
    std::erase_if(matching, std::not_fn(is_tested));
  return matching;
}

}  // namespace clb
