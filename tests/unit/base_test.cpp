#include "base/sha256.hpp"
#include "base/version.hpp"
#include "support.hpp"

namespace clb {

TEST(Version, ComparesByNumberWithMissingPartsAsZero) {
  EXPECT_LT(*Version::parse("7.2"), *Version::parse("7.10"));
  EXPECT_EQ(*Version::parse("v6"), *Version::parse("6.0"));
  EXPECT_TRUE(Version::parse("7.1")->starts_with(*Version::parse("7")));
  EXPECT_FALSE(Version::parse("7.1")->starts_with(*Version::parse("7.0")));
}

TEST(Version, RefusesAnythingButDottedNumbers) {
  for (const char* text : {"", "v", "6.", ".6", "6..0", "6.x", "-1", "6.-0", "99999999999"}) {
    EXPECT_FALSE(Version::parse(text)) << text;
  }
}

TEST(Version, TakesTheUpstreamPartOfAPackageVersion) {
  EXPECT_EQ(Version::parse_leading("1:3.1-3+deb12u1")->text(), "3.1");
  EXPECT_EQ(Version::parse_leading("7.1-6.fc44")->text(), "7.1");
  EXPECT_EQ(Version::parse_leading("19.0.0git\n")->text(), "19.0.0");
}

TEST(Text, QuotesForTheShellOnlyWhereNeeded) {
  EXPECT_EQ(shell_command({"a/b", "", "it's $x"}), R"(a/b '' 'it'\''s $x')");
}

TEST(Text, ListsItemsAsASentenceDoes) {
  EXPECT_EQ(listing({"a"}), "a");
  EXPECT_EQ(listing({"a", "b", "c"}), "a, b and c");
  EXPECT_EQ(listing({"a", "b", "c", "d"}, 2), "a, b and 2 more");
}

TEST(Text, SuggestsOnlyNearMisses) {
  EXPECT_EQ(closest_match("pcol", {"mesa", "pocl"}), "pocl");
  EXPECT_EQ(closest_match("cuda-toolkit", {"mesa", "pocl"}), std::nullopt);
}

TEST(Sha256, MatchesThePublishedVector) {
  EXPECT_EQ(sha256_of("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace clb
