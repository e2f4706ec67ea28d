#include "store/prefix.hpp"

#include "base/error.hpp"
#include "os/files.hpp"
#include "os/trust.hpp"

namespace clb {
namespace {

template <typename Parser>
auto read_record(const fs::path& file, Parser parse) {
  refuse_untrusted_file(file);
  const std::string text = read_file(file);
  try {
    return parse(text, file);
  } catch (Error& error) {
    if (!error.hints.empty()) throw;
    throw std::move(error).hint(
        "the file was left as it is; restore it from a backup, or see \"Damaged state\" in "
        "docs/reference/recovery.md");
  }
}

}  // namespace

bool Prefix::has_state() const {
  std::error_code error;
  const auto status = fs::symlink_status(state_file(), error);
  // A folder that we may not enter must not pass for an empty one.
  return fs::exists(status) || error == std::errc::permission_denied;
}

State Prefix::read_state() const {
  return has_state() ? read_record(state_file(), parse_state) : State{};
}

void Prefix::write_state(const State& state) const {
  write_durably(state_file(), state_text(state));
}

std::optional<Journal> Prefix::read_journal() const {
  if (!path_exists(journal_file())) return std::nullopt;
  return read_record(journal_file(), parse_journal);
}

void Prefix::write_journal(const Journal& journal) const {
  write_durably(journal_file(), journal_text(journal));
}

void Prefix::remove_journal() const {
  remove_durably(journal_file());
}

void Prefix::remove_leftovers() const {
  for (const auto& path : list_folder(records())) {
    if (path.filename().string().starts_with(kScratchPrefix)) fs::remove_all(path);
  }
  remove_durably(temporary_name(state_file()));
  remove_durably(temporary_name(journal_file()));
}

}  // namespace clb
