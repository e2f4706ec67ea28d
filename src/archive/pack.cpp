#include "archive/pack.hpp"

#include <fcntl.h>

#include "archive/libarchive.hpp"
#include "os/descriptor.hpp"
#include "os/interrupt.hpp"

namespace clb {
namespace {

EntryHandle entry_for(const fs::path& path, const std::string& name) {
  EntryHandle entry(archive_entry_new(), archive_entry_free);
  archive_entry_copy_pathname(entry.get(), name.c_str());
  const auto status = fs::symlink_status(path);
  if (fs::is_symlink(status)) {
    archive_entry_set_mode(entry.get(), AE_IFLNK | 0777);
    archive_entry_copy_symlink(entry.get(), fs::read_symlink(path).c_str());
    archive_entry_set_size(entry.get(), 0);
  } else {
    const bool executable = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
    archive_entry_set_mode(entry.get(), AE_IFREG | (executable ? 0755 : 0644));
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(fs::file_size(path)));
  }
  return entry;
}

}  // namespace

void pack(const fs::path& folder, const Strings& names, const fs::path& file, Compression compression) {
  const Descriptor output(file, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
  const ArchiveHandle writer(archive_write_new(), archive_write_free);
  const auto check = [&](la_ssize_t status) {
    if (status < ARCHIVE_OK && archive_errno(writer.get()) > 0) {
      errno = archive_errno(writer.get());
      throw_errno("write", file);
    }
    check_archive(writer, status, "cannot write " + file.string());
  };
  // GNU tar keeps names as bytes, whatever the locale.
  check(archive_write_set_format_gnutar(writer.get()));
  check((compression == Compression::zstd ? archive_write_add_filter_zstd
                                          : archive_write_add_filter_gzip)(writer.get()));
  check(archive_write_open_fd(writer.get(), output.number()));
  for (const auto& name : names) {
    const EntryHandle entry = entry_for(folder / name, name);
    check(archive_write_header(writer.get(), entry.get()));
    if (archive_entry_filetype(entry.get()) != AE_IFREG) continue;
    const Descriptor input(folder / name, O_RDONLY);
    for (std::uint64_t offset = 0;;) {
      throw_if_interrupted();
      const std::string block = input.read_at(offset, std::size_t{1} << 18U);
      if (block.empty()) break;
      check(archive_write_data(writer.get(), block.data(), block.size()));
      offset += block.size();
    }
  }
  check(archive_write_close(writer.get()));
  output.sync();
}

}  // namespace clb
