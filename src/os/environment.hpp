#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "base/text.hpp"

namespace clb {

namespace fs = std::filesystem;

using Environment = std::map<std::string, std::string>;

inline constexpr const char* kSystemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

// Returns nothing if it is unset or empty.
std::optional<std::string> variable(const std::string& name);
Environment current_environment();
// Returns the system's PATH and the C locale, with only those of the caller's variables that `kept` names.
Environment clean_environment(const Strings& kept = {});

// A name with a slash is taken as it is.
std::optional<fs::path> find_program(const std::string& name, const std::string& search_path);
// Searches the caller's PATH, and then the system's folders.
std::optional<fs::path> find_program(const std::string& name);

fs::path executable_path();
bool is_root();

}  // namespace clb
