// Commands are described as data, from which the parser and its help are made.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/enums.hpp"
#include "base/text.hpp"

namespace clb {

class Context;

struct OptionSpec {
  // This is "--jobs" or "-o,--output". The last spelling is the option's name in Arguments.
  std::string spellings;
  // It is empty for a flag.
  std::string value_name;
  std::string help;
  Strings choices;
  bool repeatable = false;
  // A word that starts with one of these is a value of this option, even without its name.
  Strings bare_values;
  // For a flag that may be followed by =VALUE, this is the value when it is not.
  std::string implied_value;

  std::string name() const { return split(spellings, ',').back(); }
};

struct OperandSpec {
  // It is empty if the command takes none.
  std::string name;
  std::string help;
  bool required = false;
  bool several = false;
};

class Arguments {
 public:
  void set(const std::string& option, Strings values) { options_[option] = std::move(values); }

  bool flag(const std::string& option) const { return options_.contains(option); }
  Strings all(const std::string& option) const { return flag(option) ? options_.at(option) : Strings{}; }
  // The result is empty if it was not given.
  std::string text(const std::string& option) const { return all(option).empty() ? "" : all(option).back(); }
  // The parser has already checked the value against the option's choices.
  template <typename Enum>
  Enum choice(const std::string& option) const {
    return parse_enum<Enum>(text(option));
  }
  // Throws unless it is a whole number of at least `least`.
  std::optional<int> number(const std::string& option, int least) const;

  Strings operands;

 private:
  std::map<std::string, Strings> options_;
};

struct CommandSpec {
  std::string name;
  // It is empty for a command that is left out of the help.
  std::string summary;
  OperandSpec operand;
  std::vector<OptionSpec> options;
  // Returns the exit code.
  int (*run)(Context&, const Arguments&) = nullptr;
  // Whether its errors say what state the machine is in.
  bool changes_machine = false;
};

// Returns the commands in the order of the help.
const std::vector<CommandSpec>& all_commands();
// Every command takes these.
const std::vector<OptionSpec>& global_options();

}  // namespace clb
