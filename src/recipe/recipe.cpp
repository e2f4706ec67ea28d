#include "recipe/recipe.hpp"

#include <fmt/format.h>

namespace clb {
namespace {

bool applies(const Rule& rule, const Variables& build_facts) {
  return std::all_of(rule.when.begin(), rule.when.end(), [&](const auto& condition) {
    const auto actual = build_facts.find(condition.first);
    return actual != build_facts.end() &&
           std::ranges::any_of(condition.second, [&](const std::string& wanted) {
             const auto version = Version::parse(wanted);
             return wanted == actual->second || (version && version == Version::parse(actual->second));
           });
  });
}

Strings part_names(const std::vector<Source>& sources) {
  Strings names;
  for (const auto& source : sources) append_new(names, Strings{source.part});
  return names;
}

}  // namespace

std::string LlvmRange::text() const {
  return min == max ? fmt::format("{}", min) : fmt::format("{} to {}", min, max);
}

Strings Release::parts() const {
  return part_names(sources);
}

Strings Release::extra_names() const {
  return part_names(extra_sources);
}

std::vector<Source> Release::sources_of(const std::string& part) const {
  std::vector<Source> found = has(extra_names(), part) ? extra_sources : sources;
  std::erase_if(found, [&](const Source& source) { return source.part != part; });
  return found;
}

Strings pins_of(const std::vector<Source>& sources) {
  Strings pins;
  for (const auto& source : sources) append_new(pins, Strings{source.sha256});
  return pins;
}

std::string name_for_target(const std::string& name, const std::string& triple) {
  return name + "-" + triple;
}

Recipe Recipe::for_target(const std::string& triple) const {
  Recipe crossed = *this;
  crossed.name = name_for_target(name, triple);
  crossed.title = fmt::format("{} ({})", title, triple);
  crossed.target = triple;
  crossed.targets.clear();
  for (auto& release : crossed.releases) release.toolchains.clear();
  crossed.distro_by_family.clear();
  return crossed;
}

bool Recipe::has_patches() const {
  return std::ranges::any_of(rules, [](const Rule& rule) { return !rule.settings.patches.empty(); });
}

std::vector<PinnedPackages> Recipe::pins() const {
  std::vector<PinnedPackages> all;
  for (const auto& release : releases) {
    for (const auto& entry : release.toolchains) all.push_back(entry.second);
  }
  for (const auto& release : channel.releases) {
    for (const auto& entry : release.pins) all.push_back(entry.second);
  }
  return all;
}

BuildSettings Recipe::settings_for(const Variables& build_facts) const {
  BuildSettings merged;
  for (const auto& rule : rules) {
    if (!applies(rule, build_facts)) continue;
    const BuildSettings& added = rule.settings;
    for (const auto list :
         {&BuildSettings::patches, &BuildSettings::needed_patches, &BuildSettings::toolchain_licenses,
          &BuildSettings::files, &BuildSettings::discard, &BuildSettings::licenses, &BuildSettings::tools,
          &BuildSettings::run_tools, &BuildSettings::build_packages, &BuildSettings::run_packages,
          &BuildSettings::features, &BuildSettings::extra_sources, &BuildSettings::extra_licenses,
          &BuildSettings::notes}) {
      append_new(merged.*list, added.*list);
    }
    for (const auto table :
         {&BuildSettings::switches, &BuildSettings::search_paths, &BuildSettings::variables}) {
      for (const auto& [key, value] : added.*table) (merged.*table)[key] = value;
    }
    merged.expectations.insert(merged.expectations.end(), added.expectations.begin(),
                               added.expectations.end());
    if (!added.library.empty()) merged.library = added.library;
  }
  return merged;
}

std::string fill_placeholders(std::string_view text, const Variables& values) {
  std::string result;
  for (auto open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
    const auto close = text.find_first_of("{}", open + 1);
    if (close == std::string_view::npos) break;
    const auto value =
        text[close] == '}' ? values.find(std::string(text.substr(open + 1, close - open - 1))) : values.end();
    result += text.substr(0, open);
    result += value == values.end() ? "{" : value->second;
    text.remove_prefix((value == values.end() ? open : close) + 1);
  }
  return result.append(text);
}

Strings fill_placeholders(const Strings& texts, const Variables& values) {
  Strings result;
  for (const auto& text : texts) result.push_back(fill_placeholders(text, values));
  return result;
}

bool is_valid_name(std::string_view name) {
  return !name.empty() && name.size() <= 64 && std::isalnum(static_cast<unsigned char>(name.front())) != 0 &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string_view::npos;
}

}  // namespace clb
