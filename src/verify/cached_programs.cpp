#include "verify/cached_programs.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/files.hpp"
#include "os/paths.hpp"
#include "os/trust.hpp"
#include "verify/kernel_cache.hpp"

namespace clb {
namespace {

constexpr const char* kEvictedEnding = ".evicted";
// The names of mkstemp and mkdtemp end in six random letters.
constexpr std::size_t kRandomLetters = 6;

bool is_program_hash(const std::string& name, std::size_t length) {
  return name.size() == length && name.find_first_not_of("ABCDEFGHIJKLMNOP") == std::string::npos;
}

bool is_hash_group(const fs::path& folder) {
  return is_program_hash(folder.filename(), 2);
}

// With POCL_KERNEL_CACHE=0, a program that is never released leaves its folder.
bool is_uncached_program(const std::string& name) {
  return name.starts_with("_UNCACHED_") && name.size() == std::strlen("_UNCACHED_") + kRandomLetters;
}

bool is_pocl_temporary(const std::string& name) {
  return name.starts_with("tempfile_") && name.size() == std::strlen("tempfile_") + kRandomLetters;
}

bool belongs_to_us(const fs::path& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && !S_ISLNK(status.st_mode) && status.st_uid == geteuid();
}

// The user may keep other things in the folder, and it may be one that all users share.
std::vector<fs::path> programs_in(const fs::path& cache) {
  constexpr std::size_t kRestOfHash = 37;
  const auto stem_of = [](const fs::path& path) {
    return path.extension() == kEvictedEnding ? path.stem() : path.filename();
  };
  std::vector<fs::path> found;
  for (const auto& path : list_folder(cache)) {
    const std::string name = path.filename();
    if (!belongs_to_us(path)) continue;
    if (is_uncached_program(stem_of(path)) || is_pocl_temporary(name.substr(0, name.find('.'))))
      found.push_back(path);
    for (const auto& program : is_hash_group(path) ? list_folder(path) : std::vector<fs::path>{}) {
      if (is_program_hash(stem_of(program), kRestOfHash) && belongs_to_us(program)) found.push_back(program);
    }
  }
  return found;
}

off_t lock_byte_of(const std::string& entry) {
  std::uint32_t hash = 2166136261U;
  for (const char letter : entry) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
  return 2 + static_cast<off_t>(hash % (1U << 30U));
}

// If no PoCL is loaded, this returns the present time, since one may start at any moment.
std::time_t start_of_oldest_pocl() {
  constexpr std::size_t kStartField = 19;  // counted from the one after the name
  timespec uptime{};
  clock_gettime(CLOCK_BOOTTIME, &uptime);
  const std::time_t now = std::time(nullptr);
  std::time_t oldest = now + 1;
  for (const auto& process : list_folder("/proc")) {
    if (!parse_integer(process.filename().string()) ||
        !contains(try_read_file(process / "maps").value_or(""), "/libpocl"))
      continue;
    const std::string status = try_read_file(process / "stat").value_or("");
    const Strings fields = words(status.substr(status.rfind(')') + 1));
    if (fields.size() <= kStartField) continue;
    const std::time_t since_boot = parse_integer(fields[kStartField]).value_or(0) / sysconf(_SC_CLK_TCK);
    // Each of the three times is rounded to seconds.
    oldest = std::min(oldest, now - uptime.tv_sec + since_boot - 2);
  }
  return oldest;
}

}  // namespace

CachedPrograms::CachedPrograms() : oldest_pocl_start_(start_of_oldest_pocl()) {
  const KnownRuntime* pocl = known_runtimes().recognise("libpocl.so");
  const KernelCache chosen = KernelCache::of(pocl, current_environment());
  std::vector<fs::path> folders{chosen.folder};
  if (chosen.chosen_by != pocl->cache.variable) folders.push_back(chosen.folder.parent_path() / "uncached");
  // Our PoCL falls back on these folders.
  for (const auto& parent : usable_scratch_folders())
    folders.push_back(parent / fmt::format("pocl-cache-{}", geteuid()));
  for (const auto& folder : folders) {
    if (!folder.empty()) append_new(folders_, std::vector{real_path(fs::absolute(folder))});
  }
}

std::vector<fs::path> CachedPrograms::parent_folders() const {
  std::vector<fs::path> folders;
  for (fs::path at = folders_.front(); at.has_relative_path(); at = at.parent_path()) folders.push_back(at);
  return folders;
}

// Every PoCL touches last_accessed when it builds a program.
bool CachedPrograms::is_older_than_any_pocl(const fs::path& path) const {
  std::time_t last_use = 0;
  for (const auto& file : {path, path / "last_accessed"}) {
    if (struct stat status{}; lstat(file.c_str(), &status) == 0)
      last_use = std::max(last_use, status.st_mtime);
  }
  return last_use < oldest_pocl_start_ && !may_be_in_use_elsewhere(path, last_use);
}

bool CachedPrograms::claim(const fs::path& path, std::optional<Descriptor>& lock) const {
  if (path.extension() == kEvictedEnding) return true;
  const bool is_grouped = is_program_hash(path.filename(), path.filename().string().size());
  const fs::path cache = is_grouped ? path.parent_path().parent_path() : path.parent_path();
  // The lock is tried even for an unmarked entry, since our PoCL locks an entry before it marks it.
  auto opened = Descriptor::try_open(cache / fmt::format("clbootstrap-{}.lock", geteuid()),
                                     O_RDWR | O_NOFOLLOW | O_NONBLOCK);
  if (!opened) return is_older_than_any_pocl(path);
  if (opened->try_lock(F_WRLCK, lock_byte_of(path.lexically_relative(cache))) != 0) return false;
  lock.emplace(std::move(*opened));
  return path_exists(path / "clbootstrap.size") || is_older_than_any_pocl(path);
}

std::vector<fs::path> CachedPrograms::idle() const {
  std::vector<fs::path> found;
  for (const auto& folder : folders_) {
    // Under sudo, HOME may be the caller's.
    if (!is_safe_for_scratch(folder)) continue;
    for (const auto& path : programs_in(folder)) {
      if (std::optional<Descriptor> lock; claim(path, lock)) found.push_back(path);
    }
  }
  return found;
}

bool CachedPrograms::remove(const fs::path& path) const {
  std::optional<Descriptor> lock;
  if (!claim(path, lock)) return false;
  std::error_code error;
  fs::path to_delete = path;
  // PoCL must find all of a program or none of it, even if we are killed. A full disk may refuse the new
  // name.
  if (fs::is_directory(path, error) && path.extension() != kEvictedEnding) {
    fs::rename(path, path.string() + kEvictedEnding, error);
    if (!error) to_delete += kEvictedEnding;
  }
  return fs::remove_all(to_delete, error) > 0 && !error;
}

}  // namespace clb
