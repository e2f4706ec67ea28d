#include <fmt/format.h>

#include "build_settings.hpp"
#include "cli/manuals.hpp"

namespace clb {
namespace {

constexpr const char* kManOpening = R"(.SH NAME
clbootstrap \- give a Linux machine a working CPU OpenCL stack
.SH SYNOPSIS
.B clbootstrap
.I COMMAND
.RI [ OPTION ]...
.SH DESCRIPTION
Builds or imports an OpenCL runtime, proves it by running a kernel, and only then registers it.
Each change is a generation that can be rolled back.
Start with
.BR "clbootstrap install pocl" .
.SH COMMANDS
)";

constexpr const char* kManClosing = R"(.SH ENVIRONMENT
Each option of every command is also read from
.BI CLBOOTSTRAP_ NAME\fR,\fP
such as
.BR CLBOOTSTRAP_CACHE_DIR .
.B CLBOOTSTRAP_SCOPE
is
.B user
or
.BR system .
.B NO_COLOR
turns colour off.
.SH FILES
.TP
.I /opt/clbootstrap
Builds and state; with \-\-user, $XDG_DATA_HOME/clbootstrap.
.TP
.I /etc/OpenCL/vendors
Where runtimes are registered.
.TP
.I /var/cache/clbootstrap
Sources, logs and finished builds; for a user, $XDG_CACHE_HOME/clbootstrap.
.SH EXIT STATUS
0 when done or healthy, 1 on a failure or a problem found, 2 for wrong usage, and 130 when interrupted.
)";

std::string roff(const std::string& text) {
  return "\\&" + replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "`", "\\(aq");
}

std::string man_options(const std::vector<OptionSpec>& options) {
  std::string text;
  for (const auto& option : options) {
    const std::string value = option.choices.empty() ? option.value_name : join(option.choices, "|");
    text += fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", roff(replace_all(option.spellings, ",", ", ")),
                        value.empty() ? "" : fmt::format(" \\fI{}\\fR", roff(value)), roff(option.help));
  }
  return text;
}

}  // namespace

std::vector<CommandSpec> public_commands() {
  std::vector<CommandSpec> commands = all_commands();
  std::erase_if(commands, [](const CommandSpec& command) { return command.summary.empty(); });
  return commands;
}

std::string man_page() {
  std::string page = fmt::format(".TH CLBOOTSTRAP 1 \"\" \"clbootstrap {}\"\n{}", kToolVersion, kManOpening);
  for (const auto& command : public_commands()) {
    const OperandSpec& operand = command.operand;
    std::string usage = operand.name + (operand.several ? "..." : "");
    if (!usage.empty()) usage = operand.required ? fmt::format(" {}", usage) : fmt::format(" [{}]", usage);
    page += fmt::format(".SS {}\n{}.\n", roff(command.name + usage), roff(command.summary));
    if (!usage.empty()) page += fmt::format(".TP\n.I {}\n{}\n", roff(operand.name), roff(operand.help));
    page += man_options(command.options);
  }
  return page + ".SH OPTIONS OF EVERY COMMAND\n" + man_options(global_options()) + kManClosing;
}

}  // namespace clb
