#include "bundle/eviction.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <thread>

#include "os/descriptor.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"
#include "os/trust.hpp"

namespace clb {
namespace {

constexpr std::string_view kBundleEnding = ".tar.zst";

std::optional<Descriptor> lock_for_eviction(const fs::path& file) {
  auto opened = Descriptor::try_open(file, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
  if (!opened || opened->try_lock(F_WRLCK) != 0) return std::nullopt;
  return opened;
}

// Whether the name is NAME/NAME-KEY.tar.zst. The user may keep other files there.
bool is_cached_bundle(const fs::path& file) {
  constexpr std::size_t kKeyLength = 64;
  const std::string name = file.filename();
  const std::string start = file.parent_path().filename().string() + "-";
  if (!name.starts_with(start) ||
      name.find_first_not_of("0123456789abcdef", start.size()) != start.size() + kKeyLength)
    return false;
  const std::string ending = name.substr(start.size() + kKeyLength);
  return ending == kBundleEnding || ending == temporary_name(kBundleEnding);
}

}  // namespace

bool lock_bundle(const fs::path& file) {
  static std::vector<Descriptor> held;
  if (auto opened = Descriptor::try_open(file, O_RDONLY | O_NONBLOCK)) {
    // Any other error means that locks do not work here, and then nobody can evict either.
    while (opened->try_lock(F_RDLCK) == EAGAIN) {
      throw_if_interrupted();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    held.push_back(std::move(*opened));
  }
  return path_exists(file);
}

void note_use_of_bundle(const fs::path& file) {
  if (is_cached_bundle(file)) utimensat(AT_FDCWD, file.c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
}

std::vector<fs::path> cached_bundles(const fs::path& cache) {
  std::vector<std::pair<fs::file_time_type, fs::path>> dated;
  for (const auto& folder : list_folder(cache / "bundles")) {
    // Another user could point root at any folder.
    if (!is_trusted_file(folder)) continue;
    for (const auto& file : list_folder(folder)) {
      std::error_code gone;
      if (is_cached_bundle(file)) dated.emplace_back(fs::last_write_time(file, gone), file);
    }
  }
  std::ranges::sort(dated);
  std::vector<fs::path> files;
  files.reserve(dated.size());
  for (auto& entry : dated) files.push_back(std::move(entry.second));
  return files;
}

bool is_bundle_locked(const fs::path& file) {
  return !lock_for_eviction(file);
}

bool evict_bundle(const fs::path& file) {
  const auto lock = lock_for_eviction(file);
  std::error_code ignored;
  // The bundle is deleted first, since a bundle without its hash would be reported as damaged.
  if (!lock || !fs::remove(file, ignored)) return false;
  const std::string stem = file.string().substr(0, file.string().rfind(kBundleEnding));
  // If an unfinished bundle was evicted, the .key and .sha256 files may belong to the finished one beside it.
  if (path_exists(stem + std::string(kBundleEnding))) return true;
  for (const char* ending : {".key", ".sha256"}) fs::remove(stem + ending, ignored);
  return true;
}

std::size_t limit_cached_bundles(const fs::path& cache, std::uint64_t limit) {
  const std::vector<fs::path> files = cached_bundles(cache);
  std::uint64_t total = 0;
  for (const auto& file : files) total += disk_usage(file);
  std::size_t evicted = 0;
  for (const auto& file : files) {
    if (total <= limit) break;
    const std::uint64_t bytes = disk_usage(file);
    if (!evict_bundle(file)) continue;
    total -= std::min(total, bytes);
    ++evicted;
  }
  return evicted;
}

}  // namespace clb
