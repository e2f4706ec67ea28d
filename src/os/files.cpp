#include "os/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/descriptor.hpp"

namespace clb {
namespace {

struct statvfs file_system_of(const fs::path& path) {
  struct statvfs status {};
  if (statvfs(nearest_existing(path).c_str(), &status) != 0) throw_errno("examine", path);
  return status;
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t limit) {
  // O_NONBLOCK keeps the opening of a FIFO from hanging.
  std::string bytes = Descriptor(path, O_RDONLY | O_NONBLOCK).read_at(0, limit + 1);
  if (bytes.size() > limit) throw Error("{} is over the limit of {}", path.string(), human_size(limit));
  return bytes;
}

std::optional<std::string> try_read_file(const fs::path& path, std::size_t limit) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  try {
    return read_file(path, limit);
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool path_exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_normal().lexically_relative(folder.lexically_normal());
  return !relative.empty() && *relative.begin() != "..";
}

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    paths.push_back(at->path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

fs::path nearest_existing(fs::path path) {
  path = fs::absolute(path);
  while (!path_exists(path) && path.has_relative_path()) path = path.parent_path();
  return path;
}

int write_errno(const fs::path& path) {
  const fs::path existing = nearest_existing(path);
  std::error_code ignored;
  if (existing != fs::absolute(path) && !fs::is_directory(existing, ignored)) return ENOTDIR;
  return faccessat(AT_FDCWD, existing.c_str(), W_OK, AT_EACCESS) == 0 ? 0 : errno;
}

std::uint64_t free_space(const fs::path& path) {
  const auto status = file_system_of(path);
  return std::uint64_t{geteuid() == 0 ? status.f_bfree : status.f_bavail} * status.f_frsize;
}

bool has_free_space(const fs::path& path, std::uint64_t bytes) {
  constexpr std::uint64_t kFewFiles = 16;
  const auto status = file_system_of(path);
  // A file system that does not count blocks or inodes reports a total of zero for them.
  return (status.f_blocks == 0 || free_space(path) >= bytes) &&
         (status.f_files == 0 || status.f_favail >= kFewFiles);
}

bool is_on_noexec_mount(const fs::path& path) {
  return (file_system_of(path).f_flag & ST_NOEXEC) != 0;
}

bool may_be_in_use_elsewhere(const fs::path& path, std::time_t last_change) {
  constexpr std::time_t kDay = std::time_t{24} * 60 * 60;
  // NFS, Lustre, GPFS, BeeGFS, Ceph, CIFS, SMB2 and FUSE.
  static const std::vector<std::uint32_t> shared{0x6969,     0x0BD00BD0, 0x47504653, 0x19830326,
                                                 0x00C36400, 0xFF534D42, 0xFE534D42, 0x65735546};
  struct statfs mount {};
  return last_change > std::time(nullptr) - kDay && statfs(path.c_str(), &mount) == 0 &&
         std::ranges::count(shared, static_cast<std::uint32_t>(mount.f_type)) > 0;
}

std::uint64_t disk_usage(const fs::path& path) {
  constexpr std::uint64_t kBlock = 512;
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return 0;
  std::uint64_t bytes = static_cast<std::uint64_t>(status.st_blocks) * kBlock;
  if (S_ISDIR(status.st_mode)) {
    for (const auto& inner : list_folder(path)) bytes += disk_usage(inner);
  }
  return bytes;
}

std::vector<fs::path> missing_folders(const fs::path& path) {
  std::vector<fs::path> missing;
  for (fs::path at = fs::absolute(path); !path_exists(at) && at.has_relative_path(); at = at.parent_path()) {
    missing.insert(missing.begin(), at);
  }
  return missing;
}

void make_folders(const fs::path& path) {
  for (const auto& folder : missing_folders(path)) {
    // The umask is changed because a crash between mkdir and chmod would leave a folder that others cannot
    // enter.
    const mode_t previous = umask(022);
    const int result = mkdir(folder.c_str(), 0755);
    umask(previous);
    if (result != 0 && errno != EEXIST) throw_errno("create", folder);
    sync_path(folder.parent_path());
  }
}

bool remove_if_empty(const fs::path& folder) {
  return rmdir(folder.c_str()) == 0;
}

void write_file(const fs::path& path, std::string_view bytes) {
  Descriptor(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW).write(bytes);
}

fs::path temporary_name(const fs::path& path) {
  return path.string() + ".clbootstrap-new";
}

void write_durably(const fs::path& path, std::string_view bytes) {
  const fs::path unfinished = temporary_name(path);
  remove_durably(unfinished);
  try {
    const Descriptor file(unfinished, O_WRONLY | O_CREAT | O_EXCL);
    file.write(bytes);
    file.set_mode(0644);
    file.sync();
    rename_durably(unfinished, path);
  } catch (const Error&) {
    unlink(unfinished.c_str());
    throw;
  }
}

void overwrite_in_place(const fs::path& path, std::string_view bytes) {
  const Descriptor file(path, O_WRONLY | O_NOFOLLOW);
  file.write(bytes);
  if (ftruncate(file.number(), static_cast<off_t>(bytes.size())) != 0) throw_errno("write", path);
  file.set_mode(0644);
  file.sync();
}

void rename_durably(const fs::path& from, const fs::path& to) {
  if (rename(from.c_str(), to.c_str()) != 0) throw_errno("rename " + from.string() + " to", to);
  sync_path(fs::absolute(to).parent_path());
}

void remove_durably(const fs::path& path) {
  if (!path_exists(path)) return;
  if (unlink(path.c_str()) != 0) throw_errno("remove", path);
  sync_path(fs::absolute(path).parent_path());
}

void sync_path(const fs::path& path) {
  Descriptor(path, O_RDONLY).sync();
}

}  // namespace clb
