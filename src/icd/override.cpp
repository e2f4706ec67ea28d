#include "icd/override.hpp"

#include "os/files.hpp"

namespace clb {
namespace {

bool was_written_by_us(const fs::path& file, const Strings& our_bytes) {
  const auto status = fs::symlink_status(file);
  const auto bytes = try_read_file(file);
  return fs::is_regular_file(status) && status.permissions() == static_cast<fs::perms>(0644) && bytes &&
         has(our_bytes, *bytes);
}

bool same_registration(const fs::path& left, const fs::path& right) {
  return try_read_file(left) == try_read_file(right);
}

}  // namespace

fs::path set_aside_name(const fs::path& file) {
  return file.string() + ".clbootstrap-disabled";
}

bool is_applied(const IcdOverride& wanted) {
  return wanted.bytes ? was_written_by_us(wanted.file, {*wanted.bytes}) : !path_exists(wanted.file);
}

void apply_override(const IcdOverride& wanted, const Strings& our_bytes) {
  const fs::path file = wanted.file;
  if (is_applied(wanted)) return;
  if (path_exists(file) && !was_written_by_us(file, our_bytes)) {
    remove_durably(set_aside_name(file));
    if (!wanted.bytes) return rename_durably(file, set_aside_name(file));
    // A hard link is used, since a rename would leave a moment in which the file is absent.
    fs::create_hard_link(file, set_aside_name(file));
    sync_path(file.parent_path());
  }
  if (wanted.bytes) {
    write_durably(file, *wanted.bytes);
  } else {
    remove_durably(file);
  }
}

RevertResult revert_override(const fs::path& file, const Strings& our_bytes) {
  const fs::path original = set_aside_name(file);
  remove_durably(temporary_name(file));
  if (path_exists(file) && !was_written_by_us(file, our_bytes)) {
    const bool differs = path_exists(original) ? !same_registration(file, original) : !our_bytes.empty();
    remove_durably(original);
    return differs ? RevertResult::kept_theirs : RevertResult::restored;
  }
  if (path_exists(original)) {
    rename_durably(original, file);
  } else {
    remove_durably(file);
  }
  return RevertResult::restored;
}

}  // namespace clb
