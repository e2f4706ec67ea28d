// Inputs that break a property of tests/fuzz unless a parser takes care, each with the answer that it must
// get.
#include "bundle/manifest.hpp"
#include "icd/icd_text.hpp"
#include "ops/switch/step.hpp"
#include "os/files.hpp"
#include "packages/apt_output.hpp"
#include "recipe/parse_recipe.hpp"
#include "store/state.hpp"
#include "support.hpp"

namespace clb {
namespace {

// How the parser refuses a sound seed once `from` has become `to`.
template <typename Parse>
std::string refusal_of_seed(const char* seed, Parse parse, const std::string& from, const std::string& to) {
  const std::string text = read_file(fs::path(CLBOOTSTRAP_SEEDS) / seed);
  return refusal_of([&] { parse(replace_all(text, from, to), "the file"); });
}

}  // namespace

TEST(DamagedInput, ANumberIsNeverCutToFit) {
  for (const std::string number : {"4294967300", "2147483647", "4.5", "1e300", "-4"}) {
    EXPECT_THAT(refusal_of_seed("state/two-generations", parse_state, "\"last_number\":4",
                                "\"last_number\":" + number),
                HasSubstr("is not a whole number from 0 to"));
  }
  for (const std::string number : {"-1", "18446744073709551615"}) {
    EXPECT_THAT(refusal_of_seed("manifest/small", parse_manifest, "\"size\":5", "\"size\":" + number),
                HasSubstr("the file is damaged: " + number + " is not a whole number"));
  }
  EXPECT_THAT(refusal_of_seed("journal/packages", parse_journal, ":1,", ":1.5,"), HasSubstr("1.5 is not"));
}

TEST(DamagedInput, ALaterFormatMayHaveAnyNumbers) {
  EXPECT_THAT(refusal_of([] { parse_journal(R"({"format": 3, "from": -0.5})", "the file"); }),
              HasSubstr("a newer clbootstrap"));
}

TEST(DamagedInput, AZeroByteDoesNotDisguiseAPath) {
  EXPECT_THAT(refusal_of_seed("journal/switch", parse_journal, "/v/a.icd", R"(/v/other\u0000.icd)"),
              HasSubstr(R"("/v/other\u0000.icd" is not the path)"));
  EXPECT_THAT(refusal_of_seed("manifest/small", parse_manifest, "lib/b.so", R"(..\u0000)"),
              HasSubstr("a zero byte"));
  const auto read_recipe = [](const std::string& text, const std::string& file) {
    parse_recipe(text, file, [](const std::string& /*path*/) { return "contents"; });
  };
  EXPECT_THAT(refusal_of_seed("recipe/built", read_recipe, "share", R"(..\u0000)"), HasSubstr("a zero byte"));
}

TEST(DamagedInput, ABuildLiesInTheStoreAndSetsOnlyVariables) {
  const std::vector<std::pair<std::string, std::string>> changes{{"lib/libpocl.so", "/tmp/x.so"},
                                                                 {"lib/libpocl.so", "../x.so"},
                                                                 {"pocl-6.0-0123456789ab", ""},
                                                                 {"\"A\"", "\"A;B\""}};
  for (const auto& [from, to] : changes) {
    EXPECT_THAT(refusal_of_seed("state/two-generations", parse_state, from, to),
                HasSubstr("generation 3 has a name that is not valid"))
        << to;
  }
}

TEST(DamagedInput, APrivilegedStepIsCheckedAsTheStateIs) {
  const auto read_step = [](const std::string& text, const std::string& /*file*/) { parse_step(text); };
  EXPECT_THAT(refusal_of_seed("step/switch", read_step, "/v/a.icd", "/v/other"),
              HasSubstr("not the path of an .icd"));
  EXPECT_THAT(refusal_of_seed("step/cleanup", read_step, "pocl-6.0", "../pocl-6.0"),
              HasSubstr("not a name in the store"));
}

TEST(DamagedInput, OneRepairMendsAnIcdFile) {
  EXPECT_THAT(read_icd_text("\" libx.so \"\n").names, ElementsAre("libx.so"));
  EXPECT_THAT(read_icd_text("\xEF\xBB\xBFlibx.so\n\xEF\xBB\xBFlibx.so\n").names, ElementsAre("libx.so"));
}

TEST(DamagedInput, AptNamesNoPackageWithoutAName) {
  EXPECT_THAT(parse_apt_policy("  Candidate: 1.0\n"), IsEmpty());
  EXPECT_EQ(parse_dpkg_owner(": /a\n"), std::nullopt);
}

}  // namespace clb
