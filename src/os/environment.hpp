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

// Nothing if it is unset or empty.
std::optional<std::string> variable(const std::string& name);
Environment current_environment();
// The system's PATH and the C locale, and of the caller's variables only those named in `kept`.
Environment clean_environment(const Strings& kept = {});

// A name with a slash is taken as it is.
std::optional<fs::path> find_program(const std::string& name, const std::string& search_path);
// On the caller's PATH, then in the system's folders.
std::optional<fs::path> find_program(const std::string& name);

fs::path own_executable();
bool is_root();

}  // namespace clb
