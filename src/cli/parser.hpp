#pragma once

#include "cli/command.hpp"

namespace clb {

struct Invocation {
  // It is null if the user asked only for the help or the version, which is then in `text`.
  const CommandSpec* command = nullptr;
  Arguments arguments;
  std::string text;
};

// `words` is without the program's name. Global options fall back on CLBOOTSTRAP_<NAME>.
Invocation parse_command_line(const Strings& words);

// Whether JSON was asked for, as far as can be told of a command line that may not parse.
bool asks_for_json(const Strings& words);

}  // namespace clb
