#include "icd/placement.hpp"

#include <fmt/format.h>

#include "os/files.hpp"

namespace clb {
namespace {

constexpr const char* kPlaceholderTarget = "/dev/null/clbootstrap-placeholder";
// Where readdir follows a hash, all these names come too early in only one of kMaxNames / N folders, N being
// the number of other files.
constexpr int kMaxNames = 10'000;
// The first placeholders stay until the end, to fill the gaps that deleted names have left in the folder.
constexpr std::size_t kKeptPlaceholders = 16;

bool is_placeholder(const fs::path& file) {
  std::error_code not_a_link;
  return fs::read_symlink(file, not_a_link) == kPlaceholderTarget;
}

std::string numbered_icd_name(const std::string& component, int number) {
  return managed_icd_name(number == 0 ? component : fmt::format("{}+{}", component, number));
}

// If the file system lists the newest file first, no further name will do better.
bool lists_newest_first(const fs::path& folder, const std::vector<fs::path>& oldest_first) {
  std::vector<fs::path> listed = icd_files_as_listed(folder);
  std::erase_if(listed, [&](const fs::path& file) { return !has(oldest_first, file); });
  return std::equal(listed.begin(), listed.end(), oldest_first.rbegin(), oldest_first.rend());
}

// Leaves a placeholder under the name that it returns, and no other.
std::optional<fs::path> find_last_place(const fs::path& folder, const std::string& component,
                                        const Strings& leaving) {
  std::optional<fs::path> found;
  std::vector<fs::path> kept;
  for (int number = 0; !found && number < kMaxNames; ++number) {
    const fs::path candidate = folder / numbered_icd_name(component, number);
    if (path_exists(candidate)) continue;
    std::error_code disk_full;
    fs::create_symlink(kPlaceholderTarget, candidate, disk_full);
    if (disk_full) break;
    if (foreign_icds_after(candidate, leaving).empty()) {
      found = candidate;
    } else if (kept.size() == kKeptPlaceholders) {
      fs::remove(candidate);
    } else {
      kept.push_back(candidate);
      if (kept.size() == kKeptPlaceholders && lists_newest_first(folder, kept)) break;
    }
  }
  for (const auto& placeholder : kept) fs::remove(placeholder);
  return found;
}

}  // namespace

bool is_managed_icd_of(const fs::path& file, const std::string& component) {
  const std::string name = file.filename();
  const auto plus = name.rfind('+');
  if (plus == std::string::npos) return name == managed_icd_name(component);
  const auto number = parse_integer(fs::path(name.substr(plus + 1)).stem().string());
  return number && *number > 0 && *number < kMaxNames &&
         name == numbered_icd_name(component, static_cast<int>(*number));
}

fs::path managed_icd_in(const fs::path& folder, const std::string& component) {
  for (const auto& file : list_folder(folder)) {
    if (is_managed_icd_of(file, component) && !is_placeholder(file)) return file;
  }
  return folder / managed_icd_name(component);
}

std::vector<fs::path> foreign_icds_after(const fs::path& file, const Strings& leaving) {
  std::vector<fs::path> files = icd_files_as_listed(file.parent_path());
  // If `file` does not exist yet, any other file may come after it.
  if (const auto own = std::ranges::find(files, file); own != files.end()) files.erase(files.begin(), own);
  std::erase_if(files, [&](const fs::path& other) {
    return has_managed_icd_name(other) || has(leaving, other.string());
  });
  return files;
}

fs::path place_last(const fs::path& folder, const std::string& component, const Strings& leaving) {
  for (const auto& file : placement_leftovers(folder)) remove_durably(file);
  fs::path present = managed_icd_in(folder, component);
  if (foreign_icds_after(present, leaving).empty()) return present;
  const auto last = find_last_place(folder, component, leaving);
  if (last && *last != present && path_exists(present)) rename_durably(present, *last);
  return last.value_or(present);
}

std::vector<fs::path> placement_leftovers(const fs::path& folder) {
  std::vector<fs::path> files = list_folder(folder);
  std::erase_if(files, [&](const fs::path& file) {
    return !has_managed_icd_name(file) ||
           (!is_placeholder(file) && file != temporary_name(folder / file.stem()));
  });
  return files;
}

}  // namespace clb
