#include "ops/environment/ordered_vendors.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "icd/vendors.hpp"
#include "os/files.hpp"
#include "os/trust.hpp"

namespace clb {
namespace {

fs::path target_of_slot(fs::path slot) {
  return slot.replace_extension();
}

DriverSource source_of_slot(const fs::path& slot) {
  std::error_code not_a_link;
  return {.icd = fs::read_symlink(target_of_slot(slot), not_a_link),
          .library_name = read_registration(slot).library_name};
}

void point_slot_at(const fs::path& slot, const DriverSource& source) {
  const DriverSource present = source_of_slot(slot);
  const fs::path icd = source.icd.empty() ? source.icd : fs::absolute(source.icd);
  if (present.icd == icd && (!icd.empty() || present.library_name == source.library_name)) return;
  const fs::path unfinished = slot.parent_path() / fmt::format("{}.new", getpid());
  fs::remove(unfinished);
  if (icd.empty()) {
    write_file(unfinished, icd_bytes_for(source.library_name));
  } else {
    fs::create_symlink(icd, unfinished);
  }
  fs::rename(unfinished, target_of_slot(slot));
}

}  // namespace

void fill_in_order(const fs::path& folder, const std::vector<DriverSource>& sources) {
  make_trusted_folders(folder);
  std::error_code raced;
  std::vector<fs::path> slots;
  for (std::size_t number = 0; number < sources.size(); ++number) {
    const fs::path& slot = slots.emplace_back(folder / fmt::format("{}.icd", number));
    if (!path_exists(slot)) fs::create_symlink(slot.stem(), slot, raced);
    if (!path_exists(slot)) throw fs::filesystem_error("cannot create a symlink", slot, raced);
  }
  auto source = sources.begin();
  std::vector<fs::path> spare;
  for (const auto& file : icd_files_as_listed(folder)) {
    if (has(slots, file) && source != sources.end()) {
      point_slot_at(file, *source++);
    } else {
      spare.insert(spare.end(), {file, target_of_slot(file)});
    }
  }
  for (const auto& file : spare) fs::remove(file, raced);
}

std::vector<DriverSource> sources_in_order(const fs::path& folder) {
  std::vector<DriverSource> sources;
  std::ranges::transform(icd_files_as_listed(folder), std::back_inserter(sources), source_of_slot);
  return sources;
}

}  // namespace clb
