#include "archive/unpack.hpp"

#include <sys/stat.h>

#include <cstring>

#include "archive/libarchive.hpp"
#include "base/text.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"

namespace clb {
namespace {

class ArchiveReader {
 public:
  explicit ArchiveReader(const fs::path& file) : action_("cannot unpack " + file.string()) {
    archive_read_support_filter_gzip(handle_.get());
    archive_read_support_filter_bzip2(handle_.get());
    archive_read_support_filter_xz(handle_.get());
    archive_read_support_filter_zstd(handle_.get());
    archive_read_support_format_tar(handle_.get());
    archive_read_support_format_zip(handle_.get());
    check_archive(handle_, archive_read_open_filename(handle_.get(), file.c_str(), block_.size()), action_);
  }

  // Null at the end.
  archive_entry* next_entry() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(handle_.get(), &entry);
    check_archive(handle_, status == ARCHIVE_RETRY ? ARCHIVE_FATAL : status, action_);
    return status == ARCHIVE_EOF ? nullptr : entry;
  }

  // Empty at the end of the entry.
  std::string_view next_block() {
    throw_if_interrupted();
    const la_ssize_t count = archive_read_data(handle_.get(), block_.data(), block_.size());
    check_archive(handle_, count < 0 ? ARCHIVE_FATAL : count, action_);
    return {block_.data(), static_cast<std::size_t>(count)};
  }

  Error refusal(const std::string& reason) const { return Error("{}: {}", action_, reason); }

 private:
  ArchiveHandle handle_{archive_read_new(), archive_read_free};
  std::string action_;
  std::string block_ = std::string(std::size_t{1} << 18U, '\0');
};

bool leaves_folder(std::string_view path) {
  return path.starts_with('/') || has(split(path, '/'), "..");
}

// Why the entry must not be unpacked, or nothing.
std::optional<std::string> objection_to(archive_entry* entry) {
  const char* name = archive_entry_pathname(entry);
  if (name == nullptr) return "an entry has no readable name";
  const char* hard_link = archive_entry_hardlink(entry);
  if (leaves_folder(name) || (hard_link != nullptr && leaves_folder(hard_link))) {
    return fmt::format("the entry {} would leave the folder", name);
  }
  const auto type = archive_entry_filetype(entry);
  if (hard_link == nullptr && type != AE_IFREG && type != AE_IFDIR && type != AE_IFLNK) {
    return fmt::format("the entry {} is a device, socket or pipe", name);
  }
  if (type != AE_IFDIR && (archive_entry_perm(entry) & (S_ISUID | S_ISGID)) != 0) {
    return fmt::format("the entry {} is set-uid or set-gid", name);
  }
  return std::nullopt;
}

void aim_at(archive_entry* entry, const fs::path& root) {
  archive_entry_copy_pathname(entry, (root / archive_entry_pathname(entry)).c_str());
  if (const char* target = archive_entry_hardlink(entry))
    archive_entry_copy_hardlink(entry, (root / target).c_str());
  const bool executable =
      archive_entry_filetype(entry) == AE_IFDIR || (archive_entry_perm(entry) & S_IXUSR) != 0;
  archive_entry_set_perm(entry, executable ? 0755 : 0644);
}

// Judged once all are there, since one link can lead through another.
std::optional<fs::path> escaping_link(const fs::path& root) {
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    if (!entry.is_symlink()) continue;
    const fs::path target = fs::read_symlink(entry);
    std::error_code error;
    const fs::path resolved = fs::weakly_canonical(entry.path().parent_path() / target, error);
    if (error || target.is_absolute() || !is_within(resolved, root))
      return entry.path().lexically_relative(root);
  }
  return std::nullopt;
}

}  // namespace

void unpack(const fs::path& file, const fs::path& folder, const UnpackLimits& limits) {
  // SECURE_SYMLINKS looks at the whole path, so ours must hold none.
  const fs::path root = fs::canonical(folder);
  ArchiveReader reader(file);
  const ArchiveHandle disk(archive_write_disk_new(), archive_write_free);
  archive_write_disk_set_options(disk.get(), ARCHIVE_EXTRACT_PERM | ARCHIVE_EXTRACT_TIME |
                                                 ARCHIVE_EXTRACT_SECURE_SYMLINKS |
                                                 ARCHIVE_EXTRACT_SECURE_NODOTDOT);
  // On writing, libarchive calls a full disk a warning.
  const auto check_write = [&](la_ssize_t status) {
    if (status >= ARCHIVE_OK) return;
    const int cause = archive_errno(disk.get());
    const char* reason = cause > 0 ? std::strerror(cause) : archive_error_string(disk.get());
    throw Error("cannot unpack {} into {}: {}", file.string(), root.string(),
                reason != nullptr ? reason : "failed");
  };

  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;
  const auto check_size = [&](std::uint64_t more) {
    if (more > limits.bytes - bytes) throw reader.refusal("it unpacks to over " + human_size(limits.bytes));
  };
  while (archive_entry* entry = reader.next_entry()) {
    if (++entries > limits.entries)
      throw reader.refusal(fmt::format("it has over {} entries", limits.entries));
    if (const auto objection = objection_to(entry)) throw reader.refusal(*objection);
    check_size(static_cast<std::uint64_t>(archive_entry_size(entry)));
    aim_at(entry, root);
    check_write(archive_write_header(disk.get(), entry));
    for (auto block = reader.next_block(); !block.empty(); block = reader.next_block()) {
      check_size(block.size());
      bytes += block.size();
      check_write(archive_write_data(disk.get(), block.data(), block.size()));
    }
    check_write(archive_write_finish_entry(disk.get()));
  }
  check_write(archive_write_close(disk.get()));
  if (const auto link = escaping_link(root)) {
    throw reader.refusal(fmt::format("the link {} would leave the folder", link->string()));
  }
}

std::optional<std::string> read_first_entry(const fs::path& file, const std::string& name,
                                            std::size_t limit) {
  ArchiveReader reader(file);
  archive_entry* entry = reader.next_entry();
  if (entry == nullptr || objection_to(entry) || archive_entry_pathname(entry) != name) return std::nullopt;
  std::string contents;
  for (auto block = reader.next_block(); !block.empty(); block = reader.next_block()) {
    contents += block;
    if (contents.size() > limit) throw reader.refusal(fmt::format("{} is over {}", name, human_size(limit)));
  }
  return contents;
}

}  // namespace clb
