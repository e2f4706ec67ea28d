// The man page and the shells' completions, made from the definitions that the parser is made from.
#pragma once

#include "cli/command.hpp"

namespace clb {

// Returns the commands that the help lists.
std::vector<CommandSpec> public_commands();

std::string man_page();
std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

}  // namespace clb
