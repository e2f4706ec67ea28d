// Reading files, and changing them so that a crash leaves the old state or the new one.
#pragma once

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clb {

namespace fs = std::filesystem;

inline constexpr std::size_t kSmallFileLimit = std::size_t{16} << 20U;

// Refuses a file over `limit` bytes.
std::string read_file(const fs::path& path, std::size_t limit = kSmallFileLimit);
// Returns nothing if the file is missing, unreadable, not a regular file or over the limit.
std::optional<std::string> try_read_file(const fs::path& path, std::size_t limit = kSmallFileLimit);

// Returns true for a dangling symlink too.
bool path_exists(const fs::path& path);
bool is_within(const fs::path& path, const fs::path& folder);
// Returns the paths sorted, or none if the folder cannot be read.
std::vector<fs::path> list_folder(const fs::path& folder);
// Returns the path itself, or its closest parent that exists.
fs::path nearest_existing(fs::path path);
// Returns 0 if we could create or change `path`, and otherwise the errno that says why not.
int write_errno(const fs::path& path);
std::uint64_t free_space(const fs::path& path);
// Whether a few new files of this size in all would fit.
bool has_free_space(const fs::path& path, std::uint64_t bytes = std::uint64_t{1} << 20U);
bool is_on_noexec_mount(const fs::path& path);
// Whether it is on a network file system and was changed within a day, so another machine may be using it.
bool may_be_in_use_elsewhere(const fs::path& path, std::time_t last_change);
// Measures a file or a whole tree. Symlinks are not followed.
std::uint64_t disk_usage(const fs::path& path);

// Returns the folders that make_folders would create, outermost first.
std::vector<fs::path> missing_folders(const fs::path& path);
// Works like mkdir -p, but gives mode 755 under any umask, and syncs.
void make_folders(const fs::path& path);
// Returns whether the folder was removed.
bool remove_if_empty(const fs::path& folder);

// This does not sync, so use it only for scratch files.
void write_file(const fs::path& path, std::string_view bytes);
// Writes a temporary file beside `path`, syncs it, renames it and syncs the folder. The mode is 644.
void write_durably(const fs::path& path, std::string_view bytes);
// This works on a full disk, since it reuses the file's blocks. A crash may leave the file half written.
void overwrite_in_place(const fs::path& path, std::string_view bytes);
// Returns the temporary file in which write_durably prepares `path`. A crash may leave that behind.
fs::path temporary_name(const fs::path& path);
void rename_durably(const fs::path& from, const fs::path& to);
// A missing file is fine.
void remove_durably(const fs::path& path);
// Flushes a file's data, or a folder's names, to the disk.
void sync_path(const fs::path& path);

}  // namespace clb
