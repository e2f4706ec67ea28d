#include "icd/override.hpp"

#include "os/files.hpp"
#include "os/temp_folder.hpp"
#include "support.hpp"

namespace clb {
namespace {

class Overriding : public testing::Test {
 protected:
  TempFolder folder;
  fs::path file = folder.path() / "x.icd";
};

}  // namespace

TEST_F(Overriding, CanBeRepeatedAndRestoresBytesAndMode) {
  write_file(file, "lib.so\n");
  fs::permissions(file, static_cast<fs::perms>(0600));
  for (const auto& wanted :
       std::vector<IcdOverride>{{file, "lib.so\n"}, {file, "lib.so\n"}, {file}, {file}}) {
    apply_override(wanted, {"lib.so\n"});
    EXPECT_TRUE(is_applied(wanted));
  }
  for (int round = 0; round < 2; ++round) revert_override(file, {"lib.so\n"});
  EXPECT_THAT(list_folder(folder.path()), ElementsAre(file));
  EXPECT_EQ(fs::status(file).permissions(), static_cast<fs::perms>(0600));
}

TEST_F(Overriding, AFileThatWeAddedGoesUnlessItWasEdited) {
  apply_override({file, "ours"}, {"ours"});
  EXPECT_EQ(revert_override(file, {"ours"}), RevertResult::restored);
  EXPECT_THAT(list_folder(folder.path()), IsEmpty());

  apply_override({file, "ours"}, {"ours"});
  write_file(file, "theirs");
  EXPECT_EQ(revert_override(file, {"ours"}), RevertResult::kept_theirs);
  EXPECT_EQ(read_file(file), "theirs");
}

}  // namespace clb
