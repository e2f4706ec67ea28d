#include "archive/libarchive.hpp"
#include "archive/pack.hpp"
#include "archive/unpack.hpp"
#include "os/files.hpp"
#include "os/temp_folder.hpp"
#include "support.hpp"

namespace clb {
namespace {

struct TarEntry {
  std::string name;
  mode_t mode = AE_IFREG | 0644;
  std::string link;
  bool hard = false;
};

class Unpacking : public testing::Test {
 protected:
  std::string refusal_for(const std::vector<TarEntry>& entries, const UnpackLimits& limits = {}) {
    const fs::path file = scratch.path() / "test.tar";
    const ArchiveHandle writer(archive_write_new(), archive_write_free);
    archive_write_set_format_gnutar(writer.get());
    archive_write_open_filename(writer.get(), file.c_str());
    for (const auto& wanted : entries) {
      const EntryHandle entry(archive_entry_new(), archive_entry_free);
      archive_entry_copy_pathname(entry.get(), wanted.name.c_str());
      archive_entry_set_mode(entry.get(), wanted.mode);
      archive_entry_set_size(entry.get(), wanted.link.empty() ? 10 : 0);
      if (!wanted.link.empty())
        (wanted.hard ? archive_entry_copy_hardlink : archive_entry_copy_symlink)(entry.get(),
                                                                                 wanted.link.c_str());
      archive_write_header(writer.get(), entry.get());
    }
    archive_write_close(writer.get());
    const TempFolder target(scratch.path(), "target-");
    return refusal_of([&] { unpack(file, target.path(), limits); });
  }

  TempFolder scratch;
};

constexpr mode_t kLinkMode = AE_IFLNK | 0777;

}  // namespace

TEST_F(Unpacking, RefusesWhatWouldLeaveTheFolder) {
  const std::string outside = scratch.path() / "outside";
  EXPECT_THAT(refusal_for({{"a/../../outside"}}), HasSubstr("would leave the folder"));
  EXPECT_THAT(refusal_for({{outside}}), HasSubstr("would leave the folder"));
  EXPECT_THAT(refusal_for({{"a", AE_IFREG | 0644, "../test.tar", true}}),
              HasSubstr("would leave the folder"));
  EXPECT_THAT(refusal_for({{"a", kLinkMode, "/etc"}}), HasSubstr("the link a would leave"));
  EXPECT_THAT(refusal_for({{"d/up", kLinkMode, ".."}, {"out", kLinkMode, "d/up/.."}}),
              HasSubstr("the link out would leave"));
  EXPECT_THAT(refusal_for({{"d/up", kLinkMode, ".."}, {"a", kLinkMode, "d/up/.."}, {"a/outside"}}),
              HasSubstr("symlink"));
  EXPECT_FALSE(path_exists(outside));
}

TEST_F(Unpacking, RefusesSpecialFilesAndSetIdBits) {
  EXPECT_THAT(refusal_for({{"a", AE_IFCHR | 0644}}), HasSubstr("is a device"));
  EXPECT_THAT(refusal_for({{"a", AE_IFREG | 04755}}), HasSubstr("set-uid"));
}

TEST_F(Unpacking, StopsAtItsLimitsAndNotBefore) {
  EXPECT_THAT(refusal_for({{"a"}, {"b"}, {"c", kLinkMode, "a"}}, {20, 3}), HasSubstr("nothing was thrown"));
  EXPECT_THAT(refusal_for({{"a"}, {"b"}}, {19, 3}), HasSubstr("unpacks to over 19 bytes"));
  EXPECT_THAT(refusal_for({{"a"}, {"b"}}, {20, 1}), HasSubstr("over 1 entries"));
  EXPECT_THAT(refusal_for({{"a/b/c"}, {"a/b/d"}}, {20, 4, 5, 3}), HasSubstr("nothing was thrown"));
  EXPECT_THAT(refusal_for({{"a/b/c"}, {"a/b/d"}}, {20, 3, 5, 3}), HasSubstr("over 3 entries"));
  EXPECT_THAT(refusal_for({{"a/b/c"}}, {20, 4, 4, 3}), HasSubstr("over the limit of 4 bytes"));
  EXPECT_THAT(refusal_for({{"a/b/c"}}, {20, 4, 5, 2}), HasSubstr("deeper than the limit of 2"));
}

TEST_F(Unpacking, GivesBackWhatWasPacked) {
  const TempFolder source;
  const TempFolder target;
  write_file(source.path() / "é x", "contents");
  fs::permissions(source.path() / "é x", static_cast<fs::perms>(0700));
  fs::create_symlink("é x", source.path() / "link");
  pack(source.path(), {"é x", "link"}, scratch.path() / "a.tar.zst");
  unpack(scratch.path() / "a.tar.zst", target.path());
  EXPECT_EQ(read_file(target.path() / "link"), "contents");
  EXPECT_EQ(fs::status(target.path() / "link").permissions(), static_cast<fs::perms>(0755));
}

}  // namespace clb
