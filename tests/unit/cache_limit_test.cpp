// pocl/driver/cache_limit.cpp, called as PoCL calls it, on a folder with PoCL's layout.
#include "../../pocl/driver/cache_limit.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

namespace cache_limit_test {
namespace {

namespace fs = std::filesystem;

class KernelCacheLimit : public testing::Test {
 protected:
  static constexpr std::size_t kProgramSize = 100 << 10;

  void SetUp() override {
    std::string name = testing::TempDir() + "kernel-cache-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder = name;
    start("1M");
  }

  void TearDown() override {
    unsetenv("POCL_CACHE_MAX_SIZE");
    fs::remove_all(folder);
  }

  void start(const char* limit) const {
    setenv("POCL_CACHE_MAX_SIZE", limit, 1);
    clb_cache_start(folder.c_str());
  }

  static std::string entry(std::size_t number) {
    std::string name(40, 'A');
    for (std::size_t at = 39; number > 0; number /= 16) name[at--] = static_cast<char>('A' + number % 16);
    name[2] = '/';
    return name;
  }

  void write(const fs::path& file) const {
    fs::create_directories((folder / file).parent_path());
    std::ofstream(folder / file) << std::string(kProgramSize, 'x');
  }

  bool has(std::size_t number) const { return fs::exists(folder / entry(number) / "program.bc"); }

  void build(const void* owner, std::size_t number) const {
    clb_cache_hold(owner, 0, entry(number).c_str());
    if (!has(number)) write(entry(number) + "/program.bc");
    clb_cache_update(entry(number).c_str());
  }

  void use(std::size_t first, std::size_t last) const {
    for (std::size_t number = first; number <= last; ++number) {
      build(&number, number);
      clb_cache_release(&number);
    }
  }

  std::uintmax_t size() const {
    std::uintmax_t bytes = 0;
    for (const auto& item : fs::recursive_directory_iterator(folder))
      bytes += item.is_regular_file() ? item.file_size() : 0;
    return bytes;
  }

  // Files' times are too coarse to order uses that follow each other at once.
  void age(const fs::path& file, int hours) const {
    fs::last_write_time(folder / file, fs::file_time_type::clock::now() - std::chrono::hours(hours));
  }
  void age(std::size_t number, int hours) const { age(entry(number) + "/clbootstrap.size", hours); }

  // Runs `work` in a child, which then waits to be killed.
  template <typename Work>
  static pid_t in_child(Work work) {
    std::array<int, 2> done{};
    EXPECT_EQ(pipe(done.data()), 0);
    const pid_t child = fork();
    if (child == 0) {
      work();
      close(done[1]);
      for (;;) pause();
    }
    close(done[1]);
    char nothing = 0;
    EXPECT_EQ(read(done[0], &nothing, 1), 0);
    close(done[0]);
    return child;
  }

  static void kill_child(pid_t child) {
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
  }

  // Puts entry 0 first in line, and fills the cache twice over.
  bool outlasts_pressure() {
    age(0, 1);
    use(next_, next_ + 20);
    next_ += 21;
    return has(0);
  }

  fs::path folder;
  int program = 0;

 private:
  std::size_t next_ = 100;
};

TEST_F(KernelCacheLimit, IsNeverExceededAndMostOfItIsUsed) {
  for (std::size_t number = 0; number < 60; ++number) {
    use(number, number);
    EXPECT_LE(size(), 1U << 20);
  }
  EXPECT_GE(size(), 6 * kProgramSize);
}

TEST_F(KernelCacheLimit, EvictsTheLeastRecentlyUsedAndNotTheOldest) {
  use(0, 7);
  for (std::size_t number = 0; number <= 7; ++number) age(number, 20 - static_cast<int>(number));
  use(0, 0);
  use(8, 10);
  EXPECT_TRUE(has(0) && has(7));
  EXPECT_FALSE(has(1) || has(2));
}

TEST_F(KernelCacheLimit, CountsKernelsThatAreCompiledLater) {
  use(1, 5);
  build(&program, 0);
  for (int kernel = 0; kernel < 8; ++kernel) {
    write(entry(0) + "/k" + std::to_string(kernel) + "/1-1-1/k.so");
    clb_cache_update(entry(0).c_str());
  }
  EXPECT_LE(size(), 1U << 20);
}

TEST_F(KernelCacheLimit, SparesAnEntryUntilItsLastProgramIsReleased) {
  const int other = 0;
  build(&program, 0);
  build(&other, 0);
  clb_cache_release(&program);
  EXPECT_TRUE(outlasts_pressure());
  clb_cache_release(&other);
  EXPECT_FALSE(outlasts_pressure());
}

TEST_F(KernelCacheLimit, ARebuildLetsGoOfTheEarlierEntry) {
  build(&program, 0);
  build(&program, 1);
  EXPECT_FALSE(outlasts_pressure());
  EXPECT_TRUE(has(1));
}

TEST_F(KernelCacheLimit, SparesWhatAnotherProcessUsesUntilThatIsKilled) {
  const pid_t child = in_child([&] { build(&program, 0); });
  EXPECT_TRUE(outlasts_pressure());
  kill_child(child);
  EXPECT_FALSE(outlasts_pressure());
}

TEST_F(KernelCacheLimit, ParentAndChildHoldAnInheritedProgramSeparately) {
  build(&program, 0);
  kill_child(in_child([&] { clb_cache_release(&program); }));
  EXPECT_TRUE(outlasts_pressure());
  const pid_t child = in_child([] {});
  clb_cache_release(&program);
  EXPECT_TRUE(outlasts_pressure());
  kill_child(child);
  EXPECT_FALSE(outlasts_pressure());
}

TEST_F(KernelCacheLimit, ThreadsNeverLoseAnEntryThatTheyHold) {
  start("300K");
  std::atomic<int> lost = 0;
  std::array<std::thread, 4> threads;
  for (std::size_t index = 0; index < threads.size(); ++index) {
    threads[index] = std::thread([&, index] {
      for (std::size_t round = 0; round < 100; ++round) {
        const std::size_t number = (round * (index + 1)) % 13;
        build(&round, number);
        std::this_thread::yield();
        lost += has(number) ? 0 : 1;
        clb_cache_release(&round);
      }
    });
  }
  for (auto& thread : threads) thread.join();
  EXPECT_EQ(lost, 0);
  // A thread does not wait for another's sweep, so what it added meanwhile stays until the next one.
  build(&program, 13);
  EXPECT_LE(size(), 9 * kProgramSize);
}

TEST_F(KernelCacheLimit, HoldsAgainAfterTheLockFileIsDeleted) {
  build(&program, 0);
  use(1, 6);
  fs::remove(folder / ("clbootstrap-" + std::to_string(geteuid()) + ".lock"));
  EXPECT_TRUE(outlasts_pressure());
  EXPECT_LE(size(), 1U << 20);
}

// `clbootstrap gc` tests the same byte.
TEST_F(KernelCacheLimit, LocksTheByteThatTheHeaderGives) {
  build(&program, 0);
  const int file = open((folder / ("clbootstrap-" + std::to_string(geteuid()) + ".lock")).c_str(), O_RDWR);
  struct flock range {};
  range.l_type = F_WRLCK;
  ASSERT_EQ(fcntl(file, F_OFD_GETLK, &range), 0);
  close(file);
  EXPECT_EQ(range.l_start, 682266785);
}

TEST_F(KernelCacheLimit, DeletesOnlyItsOwnEntriesAndLeftovers) {
  const std::array<std::string, 4> kept{entry(1) + "/program.bc", "notes/program.bc", "AA/notes",
                                        "tempfile_new.cl"};
  const std::array<std::string, 3> gone{entry(2) + ".evicted/program.bc", "tempfile_old.cl",
                                        "_UNCACHED_abc123/program.bc"};
  for (const auto& file : kept) write(file);
  for (const auto& file : gone) write(file);
  age("tempfile_old.cl", 25);
  clb_cache_update("notes");
  clb_cache_update("_UNCACHED_abc123");
  age("_UNCACHED_abc123/clbootstrap.size", 1);
  use(0, 0);
  fs::create_directory_symlink(folder / "notes", folder / entry(0) / "link");
  EXPECT_FALSE(outlasts_pressure());
  for (const auto& file : kept) EXPECT_TRUE(fs::exists(folder / file)) << file;
  for (const auto& file : gone) EXPECT_FALSE(fs::exists(folder / file)) << file;
}

TEST_F(KernelCacheLimit, ZeroMeansNoLimitAndABadSettingIsNamed) {
  start("0");
  use(0, 0);
  EXPECT_TRUE(outlasts_pressure());
  for (const char* setting : {"-1", "1 GB", "1X", "M"}) {
    testing::internal::CaptureStderr();
    start(setting);
    EXPECT_NE(testing::internal::GetCapturedStderr().find("is ignored"), std::string::npos) << setting;
  }
  EXPECT_TRUE(outlasts_pressure());
  start("1024k");
  EXPECT_FALSE(outlasts_pressure());
}

}  // namespace
}  // namespace cache_limit_test
