#include "cache_limit.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace clb_cache_limit {
namespace {

constexpr uint64_t kDefaultLimit = uint64_t{1} << 30;
constexpr const char* kSizeFile = "/clbootstrap.size";
constexpr const char* kEvicted = ".evicted";

// Offsets in the lock file. With byte-range locks, one descriptor can lock any number of entries.
constexpr off_t kTotalsByte = 0;
constexpr off_t kSweepByte = 1;

off_t byte_of(const std::string& entry) {
  uint32_t hash = 2166136261U;
  for (const char letter : entry) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
  return 2 + static_cast<off_t>(hash % (1U << 30));
}

bool is_hash(const std::string& name, size_t length) {
  return name.size() == length && name.find_first_not_of("ABCDEFGHIJKLMNOP") == std::string::npos;
}

// The name is validated because it can come from a program binary, and the user may keep other things in the
// folder.
bool is_entry(const std::string& name) {
  // PoCL makes these with POCL_KERNEL_CACHE=0. A program that is never released leaves its folder behind.
  if (name.rfind("_UNCACHED_", 0) == 0) return name.size() == 16 && name.find('/') == std::string::npos;
  return name.size() > 3 && name[2] == '/' && is_hash(name.substr(0, 2), 2) && is_hash(name.substr(3), 37);
}

std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  DIR* listing = opendir(folder.c_str());
  if (listing == nullptr) return names;
  while (const dirent* item = readdir(listing)) {
    if (std::strcmp(item->d_name, ".") != 0 && std::strcmp(item->d_name, "..") != 0)
      names.emplace_back(item->d_name);
  }
  closedir(listing);
  return names;
}

std::string path_in(const std::string& folder, const std::string& name) {
  return folder + "/" + name;
}

// Returns false for a symlink too. The cache may be in a folder that all users share, such as /var/tmp.
bool is_own_folder(const std::string& path) {
  struct stat about {};
  return lstat(path.c_str(), &about) == 0 && S_ISDIR(about.st_mode) && about.st_uid == geteuid();
}

uint64_t disk_usage(const std::string& path) {
  struct stat about {};
  if (lstat(path.c_str(), &about) != 0) return 0;
  // Some file systems count a file's blocks only once it is written out.
  auto bytes = static_cast<uint64_t>(std::max<off_t>(about.st_blocks * 512, about.st_size));
  if (S_ISDIR(about.st_mode)) {
    for (const auto& name : names_in(path)) bytes += disk_usage(path_in(path, name));
  }
  return bytes;
}

void remove_tree(const std::string& path) {
  if (!is_own_folder(path)) {
    unlink(path.c_str());
    return;
  }
  for (const auto& name : names_in(path)) remove_tree(path_in(path, name));
  rmdir(path.c_str());
}

// Returns -1 unless it is a regular file that this user owns.
int open_own_file(const std::string& path, int flags) {
  const int file =
      open(path.c_str(), flags | O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
  struct stat about {};
  if (file < 0 || (fstat(file, &about) == 0 && S_ISREG(about.st_mode) && about.st_uid == geteuid()))
    return file;
  close(file);
  return -1;
}

// These locks belong to the open file and not to the process, so they also work between threads.
bool try_lock(int file, short kind, off_t byte, off_t length = 1) {
  struct flock range {};
  range.l_type = kind;
  range.l_whence = SEEK_SET;
  range.l_start = byte;
  range.l_len = length;
  return fcntl(file, F_OFD_SETLK, &range) == 0;
}

// These locks are held only briefly. The wait has a timeout because the holder may be stopped in a debugger.
bool wait_for_lock(int file, short kind, off_t byte) {
  constexpr int kMaxMilliseconds = 5000;
  for (int waited = 0; !try_lock(file, kind, byte); ++waited) {
    if ((errno != EAGAIN && errno != EACCES) || waited == kMaxMilliseconds) return false;
    usleep(1000);
  }
  return true;
}

class File {
 public:
  File(const std::string& path, int flags) : number_(open_own_file(path, flags)) {}
  ~File() {
    if (number_ < 0) return;
    // A child that was forked meanwhile would keep the locks.
    try_lock(number_, F_UNLCK, 0, 0);
    close(number_);
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  int number() const { return number_; }

  // Returns zeros if the file is new.
  template <typename Value>
  Value read() const {
    Value value{};
    return pread(number_, &value, sizeof value, 0) == sizeof value ? value : Value{};
  }

  template <typename Value>
  bool write(const Value& value) const {
    return pwrite(number_, &value, sizeof value, 0) == sizeof value;
  }

 private:
  int number_;
};

// The lock file's contents: an estimate of the cache's size, which each sweep corrects.
struct Totals {
  uint64_t bytes;
  // The bytes that remained after the last sweep, or 0 before the first.
  uint64_t after_sweep;
};

// Holds a shared lock on each entry that this process uses.
class EntryLocks {
 public:
  explicit EntryLocks(std::string lock_file) : path_(std::move(lock_file)) {}
  ~EntryLocks() {
    if (is_open()) close(file_);
  }
  EntryLocks(const EntryLocks&) = delete;
  EntryLocks& operator=(const EntryLocks&) = delete;

  void add(const void* program, unsigned device, const std::string& entry) {
    renew();
    if (++users_[byte_of(entry)] == 1) wait_for_lock(file_, F_RDLCK, byte_of(entry));
    const std::string before = std::exchange(entries_[program][device], entry);
    if (!before.empty()) drop(before);
  }

  std::vector<std::string> of(const void* program) const {
    std::vector<std::string> names;
    if (const auto found = entries_.find(program); found != entries_.end()) {
      for (const auto& held : found->second) names.push_back(held.second);
    }
    return names;
  }

  void remove(const void* program) {
    for (const auto& entry : of(program)) {
      renew();
      drop(entry);
    }
    entries_.erase(program);
  }

  void note_fork() { shared_by_fork_ = true; }

 private:
  void drop(const std::string& entry) {
    if (--users_[byte_of(entry)] > 0) return;
    users_.erase(byte_of(entry));
    try_lock(file_, F_UNLCK, byte_of(entry));
  }

  bool is_ours(const struct stat& about) const {
    return about.st_dev == opened_.st_dev && about.st_ino == opened_.st_ino;
  }

  // A daemon may have closed every descriptor, and have another file under this number.
  bool is_open() const {
    struct stat about {};
    return fstat(file_, &about) == 0 && is_ours(about);
  }

  // After a fork, parent and child share the same locks, so either could unlock them for the other. Each
  // therefore reopens the file and takes its own locks before it changes any. This also recovers from a
  // deleted cache.
  void renew() {
    struct stat named {};
    const bool was_open = is_open();
    if (was_open && !shared_by_fork_ && lstat(path_.c_str(), &named) == 0 && is_ours(named)) return;
    const int before = std::exchange(file_, open_own_file(path_, O_CREAT));
    fstat(file_, &opened_);
    for (const auto& used : users_) wait_for_lock(file_, F_RDLCK, used.first);
    if (was_open) close(before);
    shared_by_fork_ = false;
  }

  std::string path_;
  int file_ = -1;
  struct stat opened_ {};
  bool shared_by_fork_ = false;
  std::map<const void*, std::map<unsigned, std::string>> entries_;
  std::map<off_t, unsigned> users_;
};

bool parse_size(const char* text, uint64_t& bytes) {
  if (*text < '0' || *text > '9') return false;
  char* unit = nullptr;
  const uint64_t number = std::strtoull(text, &unit, 10);
  const size_t power = *unit == '\0' ? 0 : std::string(" KMG kmg").find(*unit);
  if (power == std::string::npos || (*unit != '\0' && unit[1] != '\0')) return false;
  const size_t shift = 10 * (power % 4);
  bytes = number > UINT64_MAX >> shift ? UINT64_MAX : number << shift;
  return true;
}

uint64_t limit_for(const std::string& folder) {
  const char* setting = std::getenv("POCL_CACHE_MAX_SIZE");
  if (setting != nullptr && *setting != '\0') {
    if (uint64_t bytes = 0; parse_size(setting, bytes)) return bytes == 0 ? UINT64_MAX : bytes;
    std::fprintf(stderr, "PoCL: POCL_CACHE_MAX_SIZE=%s is ignored; give a size such as 500M or 2G\n",
                 setting);
  }
  struct statvfs disk {};
  if (statvfs(folder.c_str(), &disk) != 0 || disk.f_blocks == 0) return kDefaultLimit;
  return std::min<uint64_t>(kDefaultLimit, uint64_t{disk.f_blocks} * disk.f_frsize / 10);
}

class Cache {
 public:
  explicit Cache(const std::string& folder)
      : folder_(folder),
        lock_file_(folder + "/clbootstrap-" + std::to_string(geteuid()) + ".lock"),
        limit_(limit_for(folder)),
        entry_locks_(lock_file_) {}

  EntryLocks& entry_locks() { return entry_locks_; }

  // Adds the entry's growth to the total, and sweeps if needed. Only a sweep reads the whole cache, and it
  // frees a fifth of the limit.
  void update(const std::string& entry) const {
    const std::string path = path_in(folder_, entry);
    if (!is_own_folder(path)) return;
    const File size_file(path + kSizeFile, O_CREAT);
    futimens(size_file.number(), nullptr);
    const uint64_t bytes = disk_usage(path);
    if (size_file.number() < 0 || bytes == size_file.read<uint64_t>()) return;

    const File lock(lock_file_, O_CREAT);
    if (!wait_for_lock(lock.number(), F_WRLCK, kTotalsByte)) return;
    auto totals = lock.read<Totals>();
    const auto counted = size_file.read<uint64_t>();
    if (bytes > counted) totals.bytes += bytes - counted;
    // On a full disk neither may be written, and that is when a sweep helps most.
    const bool recorded = lock.write(totals) && size_file.write(bytes);
    try_lock(lock.number(), F_UNLCK, kTotalsByte);

    // If the programs in use fill the cache, sweeping again at once would find nothing.
    const bool is_over = totals.bytes > limit_ && totals.bytes - totals.after_sweep > limit_ / 10;
    if ((is_over || totals.after_sweep == 0 || !recorded) && try_lock(lock.number(), F_WRLCK, kSweepByte))
      sweep(lock);
  }

 private:
  struct Candidate {
    std::pair<time_t, long> last_use;
    uint64_t bytes;
    std::string entry;
  };

  std::pair<time_t, long> last_use_of(const std::string& entry) const {
    struct stat about {};
    lstat((path_in(folder_, entry) + kSizeFile).c_str(), &about);
    return {about.st_mtim.tv_sec, about.st_mtim.tv_nsec};
  }

  // Also deletes what killed processes have left.
  void consider(const std::string& name, std::vector<Candidate>& candidates) const {
    constexpr time_t kDay = time_t{24} * 60 * 60;
    const std::string path = path_in(folder_, name);
    const std::string stem = name.substr(0, name.rfind('.'));
    if (struct stat about{}; name.rfind("tempfile_", 0) == 0) {
      if (lstat(path.c_str(), &about) == 0 && about.st_uid == geteuid() &&
          about.st_mtime < time(nullptr) - kDay)
        unlink(path.c_str());
    } else if (name == stem + kEvicted && is_entry(stem)) {
      remove_tree(path);
    } else if (is_entry(name) && is_own_folder(path)) {
      const File size_file(path + kSizeFile, 0);
      if (size_file.number() < 0) return;
      const auto counted = size_file.read<uint64_t>();
      candidates.push_back({last_use_of(name), counted > 0 ? counted : disk_usage(path), name});
    }
  }

  bool evict(const Candidate& candidate, const File& lock) const {
    const off_t byte = byte_of(candidate.entry);
    if (!try_lock(lock.number(), F_WRLCK, byte)) return false;
    const std::string path = path_in(folder_, candidate.entry);
    // PoCL must find all of an entry or none of it, even if we are killed.
    const bool moved = last_use_of(candidate.entry) == candidate.last_use &&
                       rename(path.c_str(), (path + kEvicted).c_str()) == 0;
    try_lock(lock.number(), F_UNLCK, byte);
    if (moved) remove_tree(path + kEvicted);
    return moved;
  }

  void sweep(const File& lock) const {
    const uint64_t counted_before = lock.read<Totals>().bytes;
    std::vector<Candidate> candidates;
    for (const auto& name : names_in(folder_)) {
      if (is_hash(name, 2) && is_own_folder(path_in(folder_, name))) {
        for (const auto& rest : names_in(path_in(folder_, name))) consider(path_in(name, rest), candidates);
      } else {
        consider(name, candidates);
      }
    }
    uint64_t bytes = 0;
    for (const auto& candidate : candidates) bytes += candidate.bytes;
    std::sort(candidates.begin(), candidates.end(),
              [](const Candidate& one, const Candidate& other) { return one.last_use < other.last_use; });
    for (const auto& candidate : candidates) {
      if (bytes <= limit_ - limit_ / 5) break;
      if (evict(candidate, lock)) bytes -= candidate.bytes;
    }
    if (!wait_for_lock(lock.number(), F_WRLCK, kTotalsByte)) return;
    const uint64_t added_meanwhile = std::max(lock.read<Totals>().bytes, counted_before) - counted_before;
    lock.write(Totals{bytes + added_meanwhile, bytes});
  }

  std::string folder_;
  std::string lock_file_;
  uint64_t limit_;
  EntryLocks entry_locks_;
};

// The mutex guards the entry locks. The cache is never destroyed, because programs may still be released
// during exit.
std::mutex entry_locks_mutex;
Cache* cache = nullptr;

void lock_for_fork() {
  entry_locks_mutex.lock();
}

void unlock_after_fork() {
  if (cache != nullptr) cache->entry_locks().note_fork();
  entry_locks_mutex.unlock();
}

}  // namespace
}  // namespace clb_cache_limit

void clb_cache_start(const char* folder) {
  using namespace clb_cache_limit;
  if (cache == nullptr) pthread_atfork(lock_for_fork, unlock_after_fork, unlock_after_fork);
  const std::lock_guard<std::mutex> guard(entry_locks_mutex);
  delete std::exchange(cache, new Cache(folder));
}

void clb_cache_hold(const void* program, unsigned device, const char* entry) {
  using namespace clb_cache_limit;
  if (cache == nullptr || !is_entry(entry)) return;
  const std::lock_guard<std::mutex> guard(entry_locks_mutex);
  cache->entry_locks().add(program, device, entry);
}

void clb_cache_update(const char* entry) {
  using namespace clb_cache_limit;
  if (cache != nullptr && is_entry(entry)) cache->update(entry);
}

void clb_cache_release(const void* program) {
  using namespace clb_cache_limit;
  if (cache == nullptr) return;
  std::unique_lock<std::mutex> guard(entry_locks_mutex);
  const std::vector<std::string> entries = cache->entry_locks().of(program);
  guard.unlock();
  // It was in use until now, and a build that failed has not been counted yet.
  for (const auto& entry : entries) cache->update(entry);
  guard.lock();
  cache->entry_locks().remove(program);
}
