#include "os/process.hpp"

#include "build/build_log.hpp"
#include "support.hpp"

namespace clb {

TEST(Process, PassesArgumentsAsTheyAreAndKeepsTheStreamsApart) {
  const ProcessResult outcome =
      run({.argv = {"sh", "-c", R"(printf '<%s>' "$@"; echo "$A" >&2; exit 3)", "sh", "", "a \"b\" $c"},
           .environment = Environment{{"A", "x:y"}}});
  EXPECT_EQ(outcome.output, "<><a \"b\" $c>");
  EXPECT_EQ(outcome.errors, "x:y\n");
  EXPECT_EQ(outcome.status_text(), "exited with status 3");
}

TEST(Process, GetsOnlyTheVariablesAndDescriptorsThatItIsGiven) {
  const Environment environment{{"A", ""}, {"AB", "x=y:z"}};
  EXPECT_EQ(run_checked({.argv = {"env"}, .environment = environment}), "A=\nAB=x=y:z\n");
  EXPECT_EQ(run_checked({.argv = {"env"}, .environment = Environment{}}), "");
  EXPECT_EQ(run_checked({.argv = {"bash", "-c", "echo spare >&63; cat"}, .spare_output = true}), "spare\n");
  EXPECT_FALSE(run({.argv = {"bash", "-c", "echo spare >&63"}}).succeeded());
}

TEST(Process, DoesNotStartInTheWrongFolder) {
  EXPECT_EQ(run_checked({.argv = {"pwd"}, .folder = "/usr"}), "/usr\n");
  EXPECT_THAT(refusal_of([] { run({.argv = {"pwd"}, .folder = "/no/such/folder"}); }),
              HasSubstr("pwd in /no/such/folder: No such file"));
  EXPECT_THAT(refusal_of([] { run({.argv = {"pwd"}, .folder = "/dev/null"}); }),
              HasSubstr("pwd in /dev/null: Not a directory"));
}

TEST(Process, TellsASignalFromATimeOut) {
  EXPECT_EQ(run({.argv = {"sh", "-c", "kill -SEGV $$"}}).status_text(), "was killed by SIGSEGV");
  EXPECT_EQ(run({.argv = {"sleep", "600"}, .timeout = std::chrono::milliseconds(20)}).status_text(),
            "timed out");
  EXPECT_THAT(refusal_of([] { run({.argv = {"no-such-program"}}); }),
              HasSubstr("cannot run no-such-program"));
}

TEST(BuildLog, ShowsTheErrorAndNotTheCommandLine) {
  EXPECT_EQ(error_excerpt(
                "[1/3] a\nwarning: old\n[2/3] b\nFAILED: b.o\ncc -c b.c\nb.c:1: error: no\n 1 | x\n[3/3] c\n"
                "ninja: build stopped: subcommand failed.\n"),
            "FAILED: b.o\nb.c:1: error: no\n 1 | x");
  EXPECT_THAT(error_excerpt("FAILED: b.o\nscript\nits last words\n"), HasSubstr("its last words"));
}

}  // namespace clb
