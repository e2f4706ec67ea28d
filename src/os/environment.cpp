#include "os/environment.hpp"

#include <sys/auxv.h>
#include <unistd.h>

#include <cstdlib>

namespace clb {
namespace {

bool is_program(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

std::optional<std::string> variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const auto equals = text.find('='); equals != std::string_view::npos) {
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return environment;
}

Environment clean_environment(const Strings& kept) {
  Environment environment{{"PATH", kSystemPath}, {"LC_ALL", "C"}};
  for (const auto& name : kept) {
    if (const auto value = variable(name)) environment[name] = *value;
  }
  return environment;
}

std::optional<fs::path> find_program(const std::string& name, const std::string& search_path) {
  if (contains(name, "/")) return is_program(name) ? std::optional(fs::absolute(name)) : std::nullopt;
  for (const fs::path folder : split(search_path, ':')) {
    if (folder.is_absolute() && is_program(folder / name)) return folder / name;
  }
  return std::nullopt;
}

std::optional<fs::path> find_program(const std::string& name) {
  return find_program(name, variable("PATH").value_or("") + ":" + kSystemPath);
}

fs::path executable_path() {
  std::error_code error;
  fs::path path = fs::read_symlink("/proc/self/exe", error);
  if (!error) return path;
  // Image builds may have no /proc.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return fs::canonical(reinterpret_cast<const char*>(getauxval(AT_EXECFN)));
}

bool is_root() {
  return geteuid() == 0;
}

}  // namespace clb
