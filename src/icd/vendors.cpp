#include "icd/vendors.hpp"

#include <fmt/format.h>

#include "icd/icd_text.hpp"
#include "os/files.hpp"
#include "os/shared_library.hpp"

namespace clb {

bool Registration::is_runtime(const std::string& library_prefix) const {
  const auto matches = [&](const fs::path& path) {
    return path.filename().string().starts_with(library_prefix);
  };
  return !library_prefix.empty() && (matches(library_name) || (library && matches(*library)));
}

Registration read_registration(const fs::path& file) {
  Registration registration{.file = file, .bytes = try_read_file(file, kIcdLimit)};
  registration.library_name = intended_library(registration.bytes.value_or(""));
  registration.library = find_shared_library(registration.library_name);
  return registration;
}

std::vector<Registration> read_registrations(const fs::path& folder) {
  std::vector<Registration> registrations;
  for (const auto& file : list_folder(folder)) {
    if (file.extension() == ".icd") registrations.push_back(read_registration(file));
  }
  return registrations;
}

std::vector<fs::path> icd_files_as_listed(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    if (at->path().extension() == ".icd") files.push_back(at->path());
  }
  return files;
}

std::string managed_icd_name(const std::string& recipe_name) {
  return "clbootstrap-" + recipe_name + ".icd";
}

bool has_managed_icd_name(const fs::path& file) {
  return file.filename().string().starts_with("clbootstrap-");
}

std::string icd_bytes_for(const fs::path& library) {
  return library.string() + "\n";
}

void link_registrations(const fs::path& folder, const std::vector<fs::path>& files) {
  for (const auto& file : files) {
    fs::path link = folder / file.filename();
    for (int copy = 2; path_exists(link); ++copy)
      link = folder / fmt::format("{}-{}.icd", file.stem().string(), copy);
    fs::create_symlink(fs::absolute(file), link);
  }
}

}  // namespace clb
