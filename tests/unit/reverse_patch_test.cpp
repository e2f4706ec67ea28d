#include "fetch/reverse_patch.hpp"

#include "os/files.hpp"
#include "os/temp_folder.hpp"
#include "support.hpp"

namespace clb {
namespace {

std::string reversed(const std::string& text, const std::string& hunks, const std::string& name = "b/file") {
  const TempFolder tree;
  write_file(tree.path() / "file", text);
  reverse_patch("Why.\n\n--- a/file\t2026-01-01\n+++ " + name + "\n" + hunks, tree.path());
  return read_file(tree.path() / "file");
}

}  // namespace

TEST(ReversePatch, TakesEachHunkOutWhereItIsNearestToItsLineNumber) {
  EXPECT_EQ(reversed("x\nx\nx\n", "@@ -2 +2 @@\n-old\n+x\n"), "x\nold\nx\n");
  EXPECT_EQ(reversed("moved\na\n\nnew\nz\n", "@@ -1,2 +1,3 @@\n a\n\n+new\n@@ -3,2 +4 @@\n--- gone\n z\n"),
            "moved\na\n\n-- gone\nz\n");
  EXPECT_EQ(reversed("a\n", "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n"), "a");
}

TEST(ReversePatch, BringsADeletedFileBackAndPassesOverOneThatIsAbsent) {
  EXPECT_EQ(reversed("", "@@ -1 +0,0 @@\n-was\n", "/dev/null"), "was\n");
  EXPECT_EQ(reversed("a\n", "@@ -1 +1 @@\n-old\n+a\n", "b/.absent"), "a\n");
}

TEST(ReversePatch, RefusesWhatDoesNotFitOrLeavesTheTree) {
  EXPECT_THAT(refusal_of([] { reversed("a\n", "@@ -1 +1 @@\n-old\n+b\n"); }), HasSubstr("lacks the lines"));
  EXPECT_THAT(refusal_of([] { reversed("a\n", "@@ -1,9 +1,9 @@\n a\n"); }), HasSubstr("cut short"));
  EXPECT_THAT(refusal_of([] { reversed("a\n", "@@ -x +1 @@\n a\n"); }), HasSubstr("range"));
  EXPECT_THAT(refusal_of([] { reversed("a\n", "", "b/../file"); }), HasSubstr("would leave"));
}

}  // namespace clb
