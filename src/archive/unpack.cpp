#include "archive/unpack.hpp"

#include <sys/stat.h>

#include <clocale>
#include <cstring>
#include <map>
#include <set>

#include "archive/address_space_limit.hpp"
#include "archive/libarchive.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"

namespace clb {
namespace {

// libarchive converts a zip's names to the locale's characters, and the C locale has only ASCII.
class Utf8Locale {
 public:
  Utf8Locale() = default;
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    uselocale(previous_);
    if (utf8_ != nullptr) freelocale(utf8_);
  }

 private:
  locale_t utf8_ = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t previous_ = uselocale(utf8_);
};

enum class ArchiveKind { tar_or_zip, deb };

class ArchiveReader {
 public:
  explicit ArchiveReader(const fs::path& file, ArchiveKind kind = ArchiveKind::tar_or_zip)
      : action_("cannot unpack " + file.string()) {
    archive_read_support_filter_gzip(handle_.get());
    archive_read_support_filter_bzip2(handle_.get());
    archive_read_support_filter_xz(handle_.get());
    archive_read_support_filter_zstd(handle_.get());
    archive_read_support_format_tar(handle_.get());
    archive_read_support_format_zip(handle_.get());
    if (kind == ArchiveKind::deb) archive_read_support_format_ar(handle_.get());
    check(archive_read_open_filename(handle_.get(), file.c_str(), block_.size()));
  }

  // Returns null at the end of the archive.
  archive_entry* next_entry() {
    throw_if_interrupted();
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(handle_.get(), &entry);
    check(status == ARCHIVE_RETRY ? ARCHIVE_FATAL : status);
    return status == ARCHIVE_EOF ? nullptr : entry;
  }

  // Returns an empty block at the end of the entry.
  std::string_view next_block() {
    throw_if_interrupted();
    const la_ssize_t count = archive_read_data(handle_.get(), block_.data(), block_.size());
    check(count < 0 ? ARCHIVE_FATAL : count);
    return {block_.data(), static_cast<std::size_t>(count)};
  }

  Error refusal(const std::string& reason) const { return Error("{}: {}", action_, reason); }

 private:
  void check(la_ssize_t status) const {
    if (status < ARCHIVE_WARN && errno == ENOMEM)
      throw refusal("its compression needs more memory than the limit of " +
                    human_size(kDecompressionMemory));
    check_archive(handle_, status, action_);
  }

  Utf8Locale locale_;
  AddressSpaceLimit memory_limit_;
  ArchiveHandle handle_{archive_read_new(), archive_read_free};
  std::string action_;
  std::string block_ = std::string(std::size_t{1} << 18U, '\0');
};

bool leaves_folder(std::string_view path) {
  return path.starts_with('/') || has(split(path, '/'), "..");
}

// This looks only at the target's text. refuse_escaping_links catches a link that escapes through other
// links.
bool link_leaves_folder(const fs::path& link, const fs::path& target) {
  const fs::path reached = (link.parent_path() / target).lexically_normal();
  return reached.is_absolute() || (!reached.empty() && *reached.begin() == "..");
}

// Returns why the entry must not be unpacked, or nothing if it may be.
std::optional<std::string> reason_to_refuse(archive_entry* entry, const UnpackLimits& limits) {
  const char* name = archive_entry_pathname(entry);
  if (name == nullptr || *name == '\0') return "an entry has no readable name";
  const char* hard_link = archive_entry_hardlink(entry);
  const char* symlink = archive_entry_symlink(entry);
  for (const char* path : {name, hard_link, symlink}) {
    if (path == nullptr) continue;
    if (std::strlen(path) > limits.name_bytes)
      return fmt::format("the path {:.60}... is over the limit of {} bytes", path, limits.name_bytes);
    if (split(path, '/').size() > limits.depth)
      return fmt::format("the path {:.60}... nests deeper than the limit of {}", path, limits.depth);
  }
  if (leaves_folder(name) || (hard_link != nullptr && leaves_folder(hard_link))) {
    return fmt::format("the entry {} would leave the folder", name);
  }
  if (symlink != nullptr && link_leaves_folder(name, symlink))
    return fmt::format("the link {} would leave the folder", name);
  const auto type = archive_entry_filetype(entry);
  if (hard_link == nullptr && type != AE_IFREG && type != AE_IFDIR && type != AE_IFLNK) {
    return fmt::format("the entry {} is a device, socket or pipe", name);
  }
  // On a folder the bit only says which group new files get, and many sources are packed with it.
  if (type != AE_IFDIR && (archive_entry_perm(entry) & (S_ISUID | S_ISGID)) != 0) {
    return fmt::format("the entry {} is set-uid or set-gid", name);
  }
  return std::nullopt;
}

// Throws at the first entry that is forbidden, or that takes the archive past a limit.
class EntryValidator {
 public:
  EntryValidator(const ArchiveReader& reader, const UnpackLimits& limits)
      : reader_(reader), limits_(limits) {}

  void check(archive_entry* entry) {
    if (const auto reason = reason_to_refuse(entry, limits_)) throw reader_.refusal(*reason);
    std::string path = archive_entry_pathname(entry);
    if (path.ends_with('/')) path.pop_back();
    ++entries_;
    if (archive_entry_filetype(entry) == AE_IFDIR) folders_.insert(path);
    for (auto slash = path.rfind('/'); slash != std::string::npos; slash = path.rfind('/')) {
      path.resize(slash);
      if (!folders_.insert(path).second) break;
      ++entries_;
    }
    if (entries_ > limits_.entries)
      throw reader_.refusal(fmt::format("it has over {} entries", limits_.entries));
  }

  void add_bytes(std::uint64_t count) {
    if (count > limits_.bytes - bytes_)
      throw reader_.refusal("it unpacks to over " + human_size(limits_.bytes));
    bytes_ += count;
  }

 private:
  const ArchiveReader& reader_;
  const UnpackLimits& limits_;
  std::set<std::string> folders_;
  std::uint64_t entries_ = 0;
  std::uint64_t bytes_ = 0;
};

// Reading the archive twice costs less than filling the disk before a refusal.
void validate_headers(const fs::path& file, const UnpackLimits& limits) {
  ArchiveReader reader(file);
  EntryValidator validator(reader, limits);
  while (archive_entry* entry = reader.next_entry()) {
    validator.check(entry);
    validator.add_bytes(static_cast<std::uint64_t>(archive_entry_size(entry)));
  }
}

void redirect_into(archive_entry* entry, const fs::path& root) {
  archive_entry_copy_pathname(entry, (root / archive_entry_pathname(entry)).c_str());
  if (const char* target = archive_entry_hardlink(entry))
    archive_entry_copy_hardlink(entry, (root / target).c_str());
  const bool executable =
      archive_entry_filetype(entry) == AE_IFDIR || (archive_entry_perm(entry) & S_IXUSR) != 0;
  archive_entry_set_perm(entry, executable ? 0755 : 0644);
}

void write_entries(const fs::path& file, const fs::path& folder, const UnpackLimits& limits,
                   const EntryFilter& wanted, ArchiveKind kind = ArchiveKind::tar_or_zip) {
  // SECURE_SYMLINKS refuses a symlink anywhere in the path, so our own part of the path must have none.
  const fs::path root = fs::canonical(folder);
  ArchiveReader reader(file, kind);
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

  // The limits are checked again while writing, since a header may understate a size.
  EntryValidator validator(reader, limits);
  while (archive_entry* entry = reader.next_entry()) {
    validator.check(entry);
    if (wanted && (archive_entry_filetype(entry) == AE_IFDIR || !wanted(archive_entry_pathname(entry))))
      continue;
    redirect_into(entry, root);
    check_write(archive_write_header(disk.get(), entry));
    for (auto block = reader.next_block(); !block.empty(); block = reader.next_block()) {
      validator.add_bytes(block.size());
      check_write(archive_write_data(disk.get(), block.data(), block.size()));
    }
    check_write(archive_write_finish_entry(disk.get()));
  }
  check_write(archive_write_close(disk.get()));
}

}  // namespace

// This runs after all entries are unpacked, since one link can lead through another.
void refuse_escaping_links(const fs::path& folder) {
  const fs::path root = fs::canonical(folder);
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    if (!entry.is_symlink()) continue;
    const fs::path target = fs::read_symlink(entry);
    std::error_code error;
    const fs::path resolved = fs::weakly_canonical(entry.path().parent_path() / target, error);
    if (error || target.is_absolute() || !is_within(resolved, root)) {
      throw Error("the link {} would leave the folder, or leads in a circle",
                  entry.path().lexically_relative(root).string());
    }
  }
}

void unpack(const fs::path& file, const fs::path& folder, const UnpackLimits& limits) {
  validate_headers(file, limits);
  write_entries(file, folder, limits, {});
  try {
    refuse_escaping_links(folder);
  } catch (const Error& error) {
    throw Error("cannot unpack {}: {}", file.string(), error.what());
  }
}

void unpack_chosen(const fs::path& file, const fs::path& folder, const EntryFilter& wanted) {
  write_entries(file, folder, {}, wanted);
  refuse_escaping_links(folder);
}

fs::path unpack_from_deb(const fs::path& file, const fs::path& folder, const std::string& name) {
  const fs::path members = folder / "members";
  const fs::path files = folder / "files";
  make_folders(members);
  make_folders(files);
  write_entries(
      file, members, {}, [](const std::string& member) { return member.starts_with("data.tar"); },
      ArchiveKind::deb);
  refuse_escaping_links(members);
  for (const auto& data : list_folder(members))
    unpack_chosen(data, files, [&](const std::string& entry) { return entry == "./" + name; });
  if (!fs::is_regular_file(files / name)) throw Error("{} holds no {}", file.filename().string(), name);
  return files / name;
}

std::string digest_of_files(const fs::path& file) {
  const UnpackLimits limits;
  ArchiveReader reader(file);
  EntryValidator validator(reader, limits);
  std::multimap<std::string, std::string> digests;
  while (archive_entry* entry = reader.next_entry()) {
    validator.check(entry);
    const std::string name = archive_entry_pathname(entry);
    const bool is_folder = archive_entry_filetype(entry) == AE_IFDIR;
    if (archive_entry_hardlink(entry) != nullptr || archive_entry_symlink(entry) != nullptr ||
        has(name, '\n'))
      throw reader.refusal(fmt::format("the entry {} is not a plain file", name));
    if (is_folder) continue;
    Sha256 contents;
    for (auto block = reader.next_block(); !block.empty(); block = reader.next_block()) {
      validator.add_bytes(block.size());
      contents.add(block);
    }
    digests.emplace(name, contents.finish());
  }
  Sha256 list;
  for (const auto& [name, digest] : digests) list.add(fmt::format("{}  {}\n", digest, name));
  return list.finish();
}

std::optional<std::string> read_first_entry(const fs::path& file, const std::string& name,
                                            std::size_t limit) {
  ArchiveReader reader(file);
  archive_entry* entry = reader.next_entry();
  if (entry == nullptr || reason_to_refuse(entry, {}) || archive_entry_pathname(entry) != name)
    return std::nullopt;
  std::string contents;
  for (auto block = reader.next_block(); !block.empty(); block = reader.next_block()) {
    contents += block;
    if (contents.size() > limit)
      throw reader.refusal(fmt::format("{} is over the limit of {}", name, human_size(limit)));
  }
  return contents;
}

}  // namespace clb
