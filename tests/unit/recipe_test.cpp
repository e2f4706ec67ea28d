#include "os/files.hpp"
#include "os/temp_folder.hpp"
#include "plan/typed_name.hpp"
#include "recipe/catalog.hpp"
#include "recipe/parse_recipe.hpp"
#include "support.hpp"

namespace clb {
namespace {

const std::string kSmallRecipe = R"(format = 1
name = "small"
[runtime]
platform = "Small"
[[release]]
version = "1.0"
source = [{ url = "file:///x", sha256 = ")" +
                                 std::string(64, 'a') + R"(" }]
[[rule]]
library = "lib/libsmall.so"
switches = { A = "all", B = "all" }
[[rule]]
when = { llvm = [15, 16], vanilla = false }
switches = { B = "some" }
)";

Recipe parse_small(const std::string& from = "small", const std::string& to = "small") {
  return parse_recipe(replace_all(kSmallRecipe, from, to), "small.toml",
                      [](const std::string&) { return std::nullopt; });
}

Strings versions_for(const std::string& typed) {
  static const Catalog catalog("");
  Strings versions;
  for (const auto* release : candidate_releases(catalog.find("pocl"), TypedName::parse(typed))) {
    versions.push_back(release->version.text());
  }
  return versions;
}

}  // namespace

TEST(Recipe, LaterRulesWinWhereAllTheirConditionsHold) {
  const Recipe recipe = parse_small();
  EXPECT_EQ(recipe.settings_for({{"llvm", "16"}, {"vanilla", "false"}}).switches,
            (Variables{{"A", "all"}, {"B", "some"}}));
  EXPECT_EQ(recipe.settings_for({{"llvm", "16"}, {"vanilla", "true"}}).switches.at("B"), "all");
}

TEST(Recipe, AConditionHoldsHoweverItIsSpelt) {
  const Recipe recipe =
      parse_small("llvm = [15, 16], vanilla = false", R"(version = "v1", family = "Debian")");
  EXPECT_EQ(recipe.settings_for({{"version", "1.0"}, {"family", "debian"}}).switches.at("B"), "some");
  EXPECT_EQ(recipe.settings_for({{"version", "1.1"}, {"family", "debian"}}).switches.at("B"), "all");
}

TEST(Recipe, AMisspeltFamilyIsRefused) {
  EXPECT_THAT(refusal_of([] { parse_small("vanilla = false", R"(family = "debain")"); }),
              HasSubstr("must be debian or fedora"));
}

TEST(Recipe, ReadsFilesAsPeopleSaveThem) {
  EXPECT_EQ(parse_small("\n", " \r\n").releases.at(0).version.text(), "1.0");
  EXPECT_EQ(parse_small("format",
                        "\xEF\xBB\xBF"
                        "format")
                .name,
            "small");
  EXPECT_EQ(parse_small("aaaa", "AAAA").releases.at(0).sources.at(0).sha256, std::string(64, 'a'));
}

TEST(Recipe, ComplaintsNameTheFileTheLineAndTheFix) {
  const auto errors = [](const char* from, const char* to) {
    return refusal_of([&] { parse_small(from, to); });
  };
  EXPECT_THAT(errors("library", "libary"),
              HasSubstr("small.toml:9: unknown key `libary`\n\ndid you mean `library`?"));
  EXPECT_THAT(errors("\"1.0\"", "6.0"),
              HasSubstr("small.toml:6: `version` must be text in quotes\n\nwrite version = \"6.0\""));
  EXPECT_THAT(errors("lib/", "../"), HasSubstr("small.toml:9: `library` must be a relative path"));
  EXPECT_THAT(errors("format = 1", "format = 3"), HasSubstr("needs a newer clbootstrap"));
  EXPECT_THAT(errors("[runtime]", "[runtime"), HasSubstr("small.toml:3:"));
  EXPECT_THAT(errors("library =", "patches = ['gone.patch']\nlibrary ="),
              HasSubstr("cannot read gone.patch"));
}

TEST(Recipe, AValueWithoutItsQuotesIsShownAsItShouldBe) {
  for (const std::string version : {"6.10", "6.0.1", "v6.0", "6"}) {
    EXPECT_THAT(
        refusal_of([&] { parse_small("\"1.0\"", version + " # pinned"); }),
        testing::AllOf(HasSubstr("small.toml:6: "), HasSubstr("write version = \"" + version + "\"")));
  }
  EXPECT_THAT(refusal_of([] { parse_small("\"small\"", "“small”"); }), HasSubstr("write name = \"small\""));
  EXPECT_THAT(refusal_of([] { parse_small("format", "\xFF\xFE"); }), HasSubstr("is in UTF-16"));
  EXPECT_THAT(refusal_of([] { parse_small("\n", "\r"); }), HasSubstr("the lines end in CR alone"));
}

TEST(Recipe, FillsOnlyItsOwnPlaceholdersAndOnlyOnce) {
  EXPECT_EQ(fill_placeholders("${CMAKE} {a}{b} {", {{"a", "{b}"}, {"b", "2"}}), "${CMAKE} {b}2 {");
}

TEST(Catalog, ANameMeansTheNewestTestedReleaseThatMatches) {
  EXPECT_THAT(versions_for("PoCL"), ElementsAre("7.1", "6.0"));
  EXPECT_THAT(versions_for("pocl@v6"), ElementsAre("6.0"));
  EXPECT_THAT(versions_for("pocl@7"), ElementsAre("7.1"));
  EXPECT_THAT(versions_for("pocl@latest"), ElementsAre("7.1"));
}

TEST(Catalog, TheUsersFolderExtendsAndOverrides) {
  const TempFolder folder;
  write_file(folder.path() / "a.toml", kSmallRecipe);
  EXPECT_EQ(Catalog(folder.path()).find("pocl").title, "PoCL");
  write_file(folder.path() / "b.TOML", replace_all(kSmallRecipe, "\"small\"", "\"pocl\""));
  EXPECT_EQ(Catalog(folder.path()).find("pocl").runtime.platform, "Small");
  write_file(folder.path() / "c.toml", kSmallRecipe);
  EXPECT_THAT(refusal_of([&] { return Catalog(folder.path()); }), HasSubstr("are named small"));
}

}  // namespace clb
