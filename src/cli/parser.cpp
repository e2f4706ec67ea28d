#include "cli/parser.hpp"

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "build_settings.hpp"
#include "os/environment.hpp"

namespace clb {
namespace {

const Strings kTrueWords{"1", "true", "yes", "on"};
const Strings kFalseWords{"0", "false", "no", "off", ""};

std::string variable_for(const OptionSpec& option) {
  std::string name = "CLBOOTSTRAP_" + replace_all(option.name().substr(2), "-", "_");
  std::transform(name.begin(), name.end(), name.begin(),
                 [](unsigned char letter) { return std::toupper(letter); });
  return name;
}

void declare_options(CLI::App& app, const std::vector<OptionSpec>& specs, const std::string& group) {
  for (const auto& spec : specs) {
    CLI::Option* option =
        !spec.implied_value.empty() ? app.add_flag(spec.spellings + "{" + spec.implied_value + "}")
        : spec.value_name.empty()
            ? app.add_flag(spec.spellings)->disable_flag_override()
            : app.add_option(spec.spellings)
                  ->type_name(spec.choices.empty() ? spec.value_name : join(spec.choices, "|"));
    option->description(spec.help)->group(group)->take_all();
  }
}

void declare_command(CLI::App& app, const CommandSpec& spec, const Strings& words) {
  CLI::App* command =
      app.add_subcommand(spec.name, spec.summary)->group(spec.summary.empty() ? "" : "Commands");
  // Declaring every command's options would take a quarter of the time of `status`.
  if (!has(words, spec.name)) return;
  if (!spec.operand.name.empty()) {
    CLI::Option* operand =
        command->add_option(spec.operand.name)->description(spec.operand.help)->type_name("");
    operand->required(spec.operand.required);
    if (spec.operand.several) operand->expected(1, -1)->allow_extra_args()->take_all();
  }
  declare_options(*command, spec.options, "Options");
  declare_options(*command, global_options(), "Options of every command");
}

void collect_options(const CLI::App& app, const std::vector<OptionSpec>& specs, Arguments& arguments) {
  for (const auto& spec : specs) {
    const CLI::Option* option = app.get_option(spec.name());
    if (option->count() == 0) continue;
    Strings values = option->results();
    for (auto& value : values) {
      if (!spec.choices.empty()) value = lowercase(trim(value));
      if (!spec.value_name.empty() && (spec.choices.empty() ? value.empty() : !has(spec.choices, value))) {
        throw Error("{} takes {}, not \"{}\"", spec.name(),
                    spec.choices.empty() ? spec.value_name : join(spec.choices, "|"), value)
            .of_kind(ErrorKind::usage);
      }
    }
    arguments.set(spec.name(), spec.repeatable ? values : Strings{values.back()});
  }
}

void collect_variables(Arguments& arguments) {
  for (const auto& spec : global_options()) {
    const auto value = variable(variable_for(spec));
    if (!value || arguments.flag(spec.name()) || spec.name() == "--user" || spec.name() == "--system")
      continue;
    const std::string word = lowercase(trim(*value));
    if (!spec.value_name.empty() || has(kTrueWords, word)) {
      arguments.set(spec.name(), {*value});
    } else if (!has(kFalseWords, word)) {
      throw Error("{} must be 1 or 0, not \"{}\"", variable_for(spec), *value).of_kind(ErrorKind::usage);
    }
  }
  if (arguments.flag("--user") && arguments.flag("--system")) {
    throw Error("--user and --system exclude each other").of_kind(ErrorKind::usage);
  }
  const auto scope = variable("CLBOOTSTRAP_SCOPE");
  if (!scope || arguments.flag("--user") || arguments.flag("--system")) return;
  const std::string word = lowercase(trim(*scope));
  if (word != "user" && word != "system") {
    throw Error("CLBOOTSTRAP_SCOPE must be user or system, not \"{}\"", *scope).of_kind(ErrorKind::usage);
  }
  arguments.set("--" + word, {});
}

// CLI11 would read -cl-std=CL3.0 as an option -c.
void name_bare_values(const CommandSpec& command, Strings& words) {
  for (const auto& option : command.options) {
    for (const auto& start : option.bare_values) {
      for (auto word = std::ranges::find(words, command.name); word != words.end(); ++word) {
        if (word->starts_with(start) && *(word - 1) != option.name()) word->insert(0, option.name() + "=");
      }
    }
  }
}

Error usage_error(const CLI::App& app, const std::string& problem) {
  const auto chosen = app.get_subcommands();
  Strings known;
  for (const auto& command : all_commands()) {
    if (chosen.empty()) known.push_back(command.name);
    if (chosen.empty() || chosen.front()->get_name() != command.name) continue;
    for (const auto& option : command.options) known.push_back(option.name());
  }
  for (const auto& option : global_options()) known.push_back(option.name());

  const Strings strays = without(app.remaining(true), {"--"});
  Error error = (strays.empty() ? Error("{}", problem)
                                : Error("unknown {} \"{}\"",
                                        strays[0].starts_with('-') ? "option"
                                        : chosen.empty()           ? "command"
                                                                   : "argument",
                                        strays[0]))
                    .of_kind(ErrorKind::usage);
  if (const auto meant = strays.empty() ? std::nullopt : closest_match(strays[0], known)) {
    error.hints.push_back(fmt::format("did you mean {}?", *meant));
  }
  return std::move(error).hint("see clbootstrap {}--help",
                               chosen.empty() ? "" : chosen.front()->get_name() + " ");
}

}  // namespace

Invocation parse_command_line(const Strings& words) {
  CLI::App app("Gives this machine a working CPU OpenCL stack. Start with: clbootstrap install pocl",
               "clbootstrap");
  app.set_version_flag("--version", std::string("clbootstrap ") + kToolVersion, "Print the version");
  app.get_formatter()->column_width(34);
  app.require_subcommand(0, 1);
  declare_options(app, global_options(), "Options of every command");
  for (const auto& command : all_commands()) declare_command(app, command, words);
  app.footer(
      "Each of those options is also read from CLBOOTSTRAP_<NAME>, and --user or --system from "
      "CLBOOTSTRAP_SCOPE.");

  // What follows `--` is another program's, and must reach it untouched.
  const auto separator = std::find(words.begin(), words.end(), "--");
  Strings own(words.begin(), separator);
  const Strings passed_on(separator == words.end() ? separator : separator + 1, words.end());
  for (const auto& command : all_commands()) name_bare_values(command, own);
  if (!passed_on.empty()) own.emplace_back("operand");
  try {
    app.parse(Strings(own.rbegin(), own.rend()));
  } catch (const CLI::CallForVersion& request) {
    return {.text = std::string(request.what()) + "\n"};
  } catch (const CLI::CallForHelp&) {
    return {.text = app.help()};
  } catch (const CLI::ParseError& error) {
    throw usage_error(app, error.what());
  }
  if (app.get_subcommands().empty())
    throw usage_error(app, "no command was given; to get started: clbootstrap install pocl");

  const CLI::App& chosen = *app.get_subcommands().front();
  Invocation invocation;
  for (const auto& command : all_commands()) {
    if (command.name == chosen.get_name()) invocation.command = &command;
  }
  collect_options(app, global_options(), invocation.arguments);
  collect_options(chosen, global_options(), invocation.arguments);
  collect_options(chosen, invocation.command->options, invocation.arguments);
  collect_variables(invocation.arguments);
  if (!invocation.command->operand.name.empty()) {
    Strings& operands = invocation.arguments.operands;
    operands = chosen.get_option(invocation.command->operand.name)->results();
    if (!passed_on.empty() && !operands.empty()) operands.pop_back();
    operands.insert(operands.end(), passed_on.begin(), passed_on.end());
  }
  return invocation;
}

bool asks_for_json(const Strings& words) {
  return has(Strings(words.begin(), std::find(words.begin(), words.end(), "--")), "--json") ||
         has(kTrueWords, lowercase(trim(variable("CLBOOTSTRAP_JSON").value_or(""))));
}

}  // namespace clb
