#include "doctor/advice.hpp"

#include <fmt/format.h>

#include "os/files.hpp"

namespace clb {

std::string privileged(const std::string& command, const fs::path& file) {
  return is_root() || write_errno(file.parent_path()) == 0 ? command : "sudo " + command;
}

std::string write_icd_command(const fs::path& file, const std::string& library) {
  return fmt::format("echo {} | {}", shell_quote(library),
                     privileged(shell_command({"install", "-D", "-m", "644", "/dev/stdin", file}), file));
}

std::string disable_command(const DriverSource& source) {
  if (source.icd.empty()) return unset_command({source.variable});
  return privileged(shell_command({"mv", source.icd, source.icd.string() + ".disabled"}), source.icd);
}

std::string settings_text(const Strings& names, const Environment& environment) {
  Strings settings;
  for (const auto& name : names)
    settings.push_back(environment.contains(name) ? name + "=" + shell_quote(environment.at(name)) : name);
  return listing(settings);
}

std::string unset_command(const Strings& names) {
  Strings commands;
  if (const Strings others = without(names, {"PATH"}); !others.empty())
    commands.push_back("unset " + shell_command(others));
  if (has(names, "PATH")) commands.emplace_back("export PATH=/usr/bin:/bin:$PATH");
  return join(commands, "; ");
}

}  // namespace clb
