// Commands and settings, as a person would type them.
#pragma once

#include "verify/loader.hpp"

namespace clb {

// Puts sudo in front of the command, unless this user can write to `file`'s folder.
std::string privileged(const std::string& command, const fs::path& file = "/etc/OpenCL");
std::string write_icd_command(const fs::path& file, const std::string& library);
std::string disable_command(const DriverSource& source);
// Returns a text such as "A=1 and B=2".
std::string settings_text(const Strings& names, const Environment& environment);
std::string unset_command(const Strings& names);

}  // namespace clb
