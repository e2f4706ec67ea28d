#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace clb {

namespace fs = std::filesystem;

struct UnpackLimits {
  std::uint64_t bytes = std::uint64_t{8} << 30U;
  // Folders count, even those that only the names of other entries imply.
  std::uint64_t entries = 200'000;
  std::size_t name_bytes = 1024;
  std::size_t depth = 64;
};

// Unpacks a tar or zip archive into an existing, empty folder. Refuses entries and links that would leave
// the folder, special files and set-id bits. All entries are checked before one is written. Files become
// ours, with mode 644 or 755.
void unpack(const fs::path& file, const fs::path& folder, const UnpackLimits& limits = {});

// Returns whether to unpack the entry that has this name.
using EntryFilter = std::function<bool(const std::string&)>;

// Unpacks the wanted entries in a single pass, so use it only on an archive whose hash is pinned. The folder
// may hold other files.
void unpack_chosen(const fs::path& file, const fs::path& folder, const EntryFilter& wanted);

// Unpacks one file of a Debian package, such as usr/src/x.tar.xz, somewhere below `folder`, and returns its
// path.
fs::path unpack_from_deb(const fs::path& file, const fs::path& folder, const std::string& name);

// Returns the SHA-256 of what `sha256sum` prints for the archive's files, sorted by name. It does not depend
// on how they were packed. Refuses an archive with links, which it would not cover.
std::string digest_of_files(const fs::path& file);

void refuse_escaping_links(const fs::path& folder);

// Returns the contents of the archive's first entry if that is called `name`. Throws if it is over `limit`
// bytes.
std::optional<std::string> read_first_entry(const fs::path& file, const std::string& name, std::size_t limit);

}  // namespace clb
