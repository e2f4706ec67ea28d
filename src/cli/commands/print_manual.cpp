#include "cli/commands/commands.hpp"
#include "cli/context.hpp"
#include "cli/manuals.hpp"

namespace clb {
namespace {

int run_print_manual(Context& context, const Arguments& arguments) {
  const std::map<std::string, std::string (*)()> makers{
      {"man", man_page}, {"bash", bash_completion}, {"zsh", zsh_completion}, {"fish", fish_completion}};
  const auto maker = makers.find(arguments.operands.front());
  if (maker == makers.end())
    throw Error("KIND is man, bash, zsh or fish, not \"{}\"", arguments.operands.front())
        .of_kind(ErrorKind::usage);
  const std::string text = trim(maker->second());
  context.result()["text"] = text;
  context.print(text);
  return 0;
}

}  // namespace

// `cmake --install` runs this hidden command.
CommandSpec print_manual_command() {
  return {
      .name = "print-manual", .operand = {"KIND", "man, bash, zsh or fish", true}, .run = run_print_manual};
}

}  // namespace clb
