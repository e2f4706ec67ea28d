#include "cli/command.hpp"

#include <climits>

#include "base/error.hpp"
#include "cli/commands/commands.hpp"

namespace clb {

std::optional<int> Arguments::number(const std::string& option, int least) const {
  if (!flag(option)) return std::nullopt;
  const auto value = parse_integer(trim(text(option)));
  if (!value || *value < least || *value > INT_MAX) {
    throw Error("{} takes a whole number from {} up, not \"{}\"", option, least, text(option))
        .of_kind(ErrorKind::usage);
  }
  return static_cast<int>(*value);
}

const std::vector<CommandSpec>& all_commands() {
  // clang-format off
  static const std::vector<CommandSpec> commands{
      install_command(),
      check_command(),
      list_command(),
      status_command(),
      use_command(),
      upgrade_command(),
      rollback_command(),
      uninstall_command(),
      gc_command(),
      doctor_command(),
      verify_command(),
      info_command(),
      bench_command(),
      env_command(),
      run_command(),
      link_command(),
      unlink_command(),
      new_command(),
      compile_command(),
      fetch_command(),
      export_command(),
      import_command(),
      print_manual_command(),
      privileged_step_command(),
  };
  // clang-format on
  return commands;
}

const std::vector<OptionSpec>& global_options() {
  static const std::vector<OptionSpec> options{
      {"--user", "", "Use the install in your home folder, which needs no root"},
      {"--system", "", "Use the machine's install"},
      {"--prefix", "DIR", "Where builds and state are kept"},
      {"--vendors-dir", "DIR", "Where runtimes are registered"},
      {"--cache-dir", "DIR", "Where sources, logs and finished builds are cached"},
      {"--cache-limit", "SIZE",
       "How much the cached builds may take, such as 500M (default: 1G; 0 for no limit)"},
      {"--recipes", "DIR", "More recipes, or replacements for the built-in ones"},
      {"--trust", "DIR", "Let root use this folder although another user can write to it", {}, true},
      {"--mirror", "URL", "Fetch sources from here, and from nowhere else"},
      {"--offline", "", "Use no network"},
      {"-y,--yes", "", "Agree to the plan without being asked"},
      {"--allow-first", "", "Let our runtime displace another vendor's first platform; --yes does not"},
      {"--dry-run", "", "Show the plan, and change nothing"},
      {"--json", "", "Print the result as one JSON object"},
      {"-q,--quiet", "", "Print only results, warnings and errors"},
      {"-v,--verbose", "", "Print more, such as the build's own output"},
  };
  return options;
}

}  // namespace clb
