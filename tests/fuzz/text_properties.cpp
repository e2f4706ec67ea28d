// Text that people write.
#include "base/version.hpp"
#include "host/distribution.hpp"
#include "icd/icd_text.hpp"
#include "properties.hpp"
#include "recipe/parse_recipe.hpp"

namespace clb::fuzz {
namespace {

const std::string kByteOrderMark = "\xEF\xBB\xBF";

// The same text as Windows saves it. None if it may have been saved so already.
Strings windows_forms(const std::string& text) {
  if (has(text, '\r') || text.starts_with(kByteOrderMark)) return {};
  return {kByteOrderMark + replace_all(text, "\n", "\r\n")};
}

// Sorts as the version should, without its numbers being read.
Strings sort_key(const Version& version) {
  Strings key;
  for (std::string part : split(version.text(), '.')) {
    part.erase(0, part.find_first_not_of('0'));
    key.push_back(std::string(part.size(), '~') + part);
  }
  while (!key.empty() && key.back().empty()) key.pop_back();
  return key;
}

void check_one_version(const Version& version) {
  const std::string& text = version.text();
  require(text.find_first_not_of("0123456789.") == std::string::npos, "a version is digits and dots");
  for (const auto& same : {text, "v" + text, text + ".0"})
    require(Version::parse(same) == version, "a v in front or a zero behind changes nothing");
  require(Version::parse_leading("2:" + text + "-1+deb12u1") == version, "epoch and revision are left out");
  const auto longer = Version::parse(text + ".1");
  require(longer && *longer > version && longer->starts_with(version) && !version.starts_with(*longer),
          "one more part makes a later version of the same series");
}

// What an install would fetch and touch.
Strings essence_of(const Recipe& recipe) {
  Strings essence{recipe.name};
  for (const auto& release : recipe.releases) {
    essence.push_back(release.version.text());
    for (const auto& source : release.sources) essence.push_back(source.sha256);
  }
  for (const auto& rule : recipe.rules) essence.push_back(rule.settings.library);
  return essence;
}

std::optional<Recipe> read_recipe(const std::string& text) {
  return unless_refused("recipe", [&] {
    return parse_recipe(text, "recipe.toml", [](const std::string& path) {
      require(stays_inside(path), "only files beside the recipe are read");
      return "contents";
    });
  });
}

}  // namespace

// One version a line.
bool check_version(const std::string& input) {
  std::vector<Version> versions;
  for (const auto& line : split(input, '\n')) {
    const auto whole = Version::parse(line);
    require(!whole || lowercase(line) == "v" + whole->text() || line == whole->text(),
            "nothing is left over");
    const auto version = whole ? whole : Version::parse_leading(line);
    if (version && versions.size() < 8) versions.push_back(*version);
  }
  for (const auto& left : versions) {
    check_one_version(left);
    for (const auto& right : versions)
      require((left <=> right) == (sort_key(left) <=> sort_key(right)), "versions sort by their numbers");
  }
  return !versions.empty();
}

bool check_icd(const std::string& input) {
  const IcdText text = read_icd_text(input);
  const bool loaders_agree = text.names.size() == 1 && name_as_read(input, true) == text.names[0] &&
                             name_as_read(input, false) == text.names[0];
  require(loaders_agree || !text.flaws.empty(), "what a loader would misread has a flaw that can be named");
  for (const auto& name : text.names) {
    const IcdText repaired = read_icd_text(name + "\n");
    require(repaired.names == Strings{name} && repaired.flaws.empty(), "a repaired file needs no repair");
  }
  for (const char letter : visible_bytes(input))
    require(letter >= ' ' && letter <= '~', "every byte is visible");
  for (const auto& saved : windows_forms(input)) {
    require(intended_library(saved) == intended_library(input), "Windows' way of saving hides no runtime");
    require(read_icd_text(saved).names == text.names, "Windows' way of saving changes no name");
  }
  return !text.names.empty();
}

bool check_os_release(const std::string& input) {
  const auto fields = parse_os_release(input);
  Strings forms = windows_forms(input);
  if (!forms.empty()) forms.push_back("# ID=comment\n\n " + replace_all(input, "\n", " \n\t"));
  for (const auto& saved : forms)
    require(parse_os_release(saved) == fields, "line endings, comments and outer spaces change nothing");
  require(distribution_from(input + "\nID=Fedora\n").id == "fedora", "no line reaches into the next");
  const Distribution distribution = distribution_from(input);
  require(!distribution.id.empty() && !distribution.title.empty(), "every distribution has a name");
  require(!has(distribution.release(), '\n'), "a release fits one line of a cache key");
  return !fields.empty();
}

bool check_recipe(const std::string& input) {
  const auto recipe = read_recipe(input);
  if (!recipe) return false;
  for (const auto& saved : windows_forms(input)) {
    const auto again = read_recipe(saved);
    require(again && essence_of(*again) == essence_of(*recipe), "Windows' way of saving changes nothing");
  }
  require(stays_inside(recipe->name) && !has(recipe->name, '/'), "a recipe's name is a file's name");
  const Release* newer = nullptr;
  for (const auto& release : recipe->releases) {
    require(newer == nullptr || release.version < newer->version, "releases are distinct, newest first");
    newer = &release;
    for (const auto& source : release.sources) {
      require(source.sha256.size() == 64 &&
                  source.sha256.find_first_not_of("0123456789abcdef") == std::string::npos,
              "a pin is a whole hash in lower case");
    }
  }
  Strings paths;
  for (const auto& entry : recipe->distro_by_family) {
    if (!entry.second.icd.empty()) paths.push_back(entry.second.icd);
  }
  for (const auto& [when, settings] : recipe->rules) {
    for (const auto& list : {settings.patches, settings.files, settings.discard, settings.licenses})
      append_new(paths, list);
    for (const auto& expectation : settings.expectations) paths.push_back(expectation.file);
    if (!settings.library.empty()) paths.push_back(settings.library);
  }
  for (const auto& path : paths) require(stays_inside(path), "a recipe's paths stay in their folders");
  return true;
}

}  // namespace clb::fuzz
