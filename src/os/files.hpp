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
// Nothing if the file is missing, unreadable, not a regular file or over the limit.
std::optional<std::string> try_read_file(const fs::path& path, std::size_t limit = kSmallFileLimit);

// True for a dangling symlink too.
bool path_exists(const fs::path& path);
bool is_within(const fs::path& path, const fs::path& folder);
// Sorted; empty if the folder cannot be read.
std::vector<fs::path> list_folder(const fs::path& folder);
// The path itself, or its closest parent that exists.
fs::path nearest_existing(fs::path path);
// 0 if we could create or change `path`, else the errno that says why not.
int write_obstacle(const fs::path& path);
std::uint64_t free_space(const fs::path& path);
// Whether a few new files of this size in all would fit.
bool has_room(const fs::path& path, std::uint64_t bytes = std::uint64_t{1} << 20U);
bool is_on_noexec_mount(const fs::path& path);
// Whether it is on a network file system and was changed within a day, so another machine may be using it.
bool may_be_in_use_elsewhere(const fs::path& path, std::time_t last_change);
// Of a file or a whole tree. Links are not followed.
std::uint64_t disk_usage(const fs::path& path);

// The folders that make_folders would create, outermost first.
std::vector<fs::path> missing_folders(const fs::path& path);
// Like mkdir -p, with mode 755 under any umask, and synced.
void make_folders(const fs::path& path);
// Returns whether it went.
bool remove_if_empty(const fs::path& folder);

// For scratch files: not synced.
void write_file(const fs::path& path, std::string_view bytes);
// Write beside it, sync, rename, sync. The mode is 644.
void write_durably(const fs::path& path, std::string_view bytes);
// For a full disk: uses the blocks that the file has, but a crash may leave it half written.
void overwrite_in_place(const fs::path& path, std::string_view bytes);
// Where write_durably prepares `path`; a crash may leave it.
fs::path unfinished_name(const fs::path& path);
void rename_durably(const fs::path& from, const fs::path& to);
// A missing file is fine.
void remove_durably(const fs::path& path);
// A file's data, or a folder's names.
void sync_path(const fs::path& path);

}  // namespace clb
