#include "fetch/download.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include "os/files.hpp"
#include "os/temp_folder.hpp"
#include "support.hpp"

namespace clb {

TEST(Download, GivesUpOnAServerThatSaysNothing) {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t length = sizeof address;
  ASSERT_EQ(bind(listener, reinterpret_cast<sockaddr*>(&address), length), 0);
  ASSERT_EQ(listen(listener, 1), 0);
  getsockname(listener, reinterpret_cast<sockaddr*>(&address), &length);
  setenv("no_proxy", "127.0.0.1", 1);

  const TempFolder folder;
  RecordingReporter reporter;
  const std::string url = fmt::format("http://127.0.0.1:{}/", ntohs(address.sin_port));
  EXPECT_THAT(refusal_of([&] {
                download(url, folder.path() / "x", reporter,
                         {.attempts = 1, .stall = std::chrono::seconds(1)});
              }),
              HasSubstr("sent nothing for 1 s"));
  close(listener);
}

TEST(Download, TriesAgainAfterAFailedLookUp) {
  // The resolver refuses a label of over 63 letters without asking anyone.
  const std::string url = "http://" + std::string(64, 'x') + ".invalid/";
  setenv("no_proxy", "*", 1);
  const TempFolder folder;
  RecordingReporter reporter;
  EXPECT_THAT(refusal_of([&] {
                download(url, folder.path() / "x", reporter,
                         {.attempts = 2, .first_pause = std::chrono::milliseconds(1)});
              }),
              HasSubstr("(tried 2 times)"));
}

TEST(Download, RefusesAFileOverTheLimit) {
  const TempFolder folder;
  RecordingReporter reporter;
  write_file(folder.path() / "big", std::string(100, 'x'));
  const std::string url = "file://" + (folder.path() / "big").string();
  EXPECT_THAT(refusal_of([&] { download(url, folder.path() / "x", reporter, {.bytes = 99}); }),
              HasSubstr("over the limit of 99 bytes"));
  // Its size is not known in advance.
  EXPECT_THAT(
      refusal_of([&] { download("file:///dev/zero", folder.path() / "x", reporter, {.bytes = 1U << 20U}); }),
      HasSubstr("over the limit of 1.0 MiB"));
  EXPECT_EQ(fs::file_size(folder.path() / "x"), 0);
}

TEST(Download, HidesCredentials) {
  EXPECT_EQ(without_credentials("https://name:secret@mirror.example/a?token=x"), "https://mirror.example/a");
}

}  // namespace clb
