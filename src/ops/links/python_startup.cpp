#include "ops/links/python_startup.hpp"

#include "base/embedded.hpp"
#include "icd/vendors.hpp"
#include "ops/environment/ordered_vendors.hpp"
#include "os/files.hpp"

namespace clb {
namespace {

// Returns a Python bytes literal that is ASCII and on one line, as a .pth file needs.
std::string python_bytes(std::string_view bytes) {
  std::string literal;
  for (const char letter : bytes) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_plain = code >= ' ' && code <= '~' && letter != '\'' && letter != '\\';
    literal += is_plain ? std::string(1, letter) : letter == '\n' ? "\\n" : fmt::format("\\x{:02x}", code);
  }
  return "b'" + literal + "'";
}

}  // namespace

std::vector<fs::path> PythonStartup::files() const {
  if (python_.is_conda && python_.wheel_home().empty()) return {};
  std::vector<fs::path> files = python_.live_site_packages();
  for (auto& file : files) file /= name_ + ".pth";
  return files;
}

std::vector<fs::path> PythonStartup::in_place() const {
  std::vector<fs::path> files = python_.all_site_packages();
  for (auto& file : files) file /= name_ + ".pth";
  files.push_back(merged_folder());
  std::erase_if(files, [](const fs::path& file) { return !path_exists(file); });
  return files;
}

// OCL_ICD_VENDORS affects every loader in the process and its children, so the default folder of each is
// included.
std::vector<fs::path> PythonStartup::other_folders() const {
  std::vector<fs::path> folders;
  if (!python_.bundled_loader().empty())
    folders.push_back(read_loader_rules(python_.bundled_loader()).default_folder);
  if (python_.is_conda) append_new(folders, std::vector{python_.conda_vendors()});
  append_new(folders, std::vector<fs::path>{kSystemVendorsFolder, layout_.vendors});
  std::erase(folders, layout_.prefix.private_vendors());
  return folders;
}

// This must choose the same files as templates/link/startup.py, so that the folder is already right for a
// user who cannot write to the environment.
std::vector<fs::path> PythonStartup::registrations() const {
  Strings libraries;
  const auto new_in = [&](const fs::path& folder) {
    std::vector<fs::path> files;
    for (const auto& file : icd_files_as_listed(folder)) {
      const auto bytes = try_read_file(file, kIcdLimit);
      if (!bytes || has(libraries, trim(*bytes))) continue;
      libraries.push_back(trim(*bytes));
      files.push_back(file);
    }
    return files;
  };
  const std::vector<fs::path> ours = new_in(layout_.prefix.private_vendors());
  std::vector<fs::path> files;
  for (const auto& folder : other_folders()) append_new(files, new_in(folder));
  append_new(files, ours);
  return files;
}

std::string PythonStartup::text() const {
  Strings others;
  for (const auto& folder : other_folders()) others.push_back(python_bytes(folder.string()));
  return fmt::format(
      "import os; _clbootstrap = {{}}; exec({}, _clbootstrap); _clbootstrap['add_runtimes']([{}], {}, {})\n",
      python_bytes(embedded_files().at("templates/link/startup.py")), join(others, ", "),
      python_bytes(layout_.prefix.private_vendors().string()), python_bytes(merged_folder().string()));
}

bool PythonStartup::is_current() const {
  const std::vector<fs::path> needed = files();
  return needed.empty() ||
         (std::ranges::all_of(needed, [&](const fs::path& file) { return try_read_file(file) == text(); }) &&
          std::ranges::equal(sources_in_order(merged_folder()), registrations(), {}, &DriverSource::icd));
}

void PythonStartup::write() const {
  if (is_current()) return;
  std::vector<DriverSource> sources;
  for (const auto& file : registrations()) sources.push_back({.icd = file});
  fill_in_order(merged_folder(), sources);
  for (const auto& file : files()) write_durably(file, text());
}

}  // namespace clb
