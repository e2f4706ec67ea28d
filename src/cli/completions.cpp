#include <fmt/format.h>

#include "cli/fish_quote.hpp"
#include "cli/manuals.hpp"
#include "recipe/catalog.hpp"

namespace clb {
namespace {

// What may stand for an option's value or an operand.
struct Candidates {
  Strings words;
  bool folders = false;
  bool files = false;
};

Candidates candidates_for(const std::string& placeholder, const Strings& choices = {}) {
  Candidates candidates{
      .words = choices,
      .folders = placeholder == "DIR",
      .files = placeholder.starts_with("FILE") || placeholder == "PATH" || placeholder == "COMMAND"};
  if (placeholder == "NAME" || placeholder == "BUILD") {
    static const Catalog built_in("");
    for (const auto& entry : built_in.recipes()) candidates.words.push_back(entry.first);
  }
  // A placeholder may list words, as "portable|native|NAME" does.
  if (contains(placeholder, "|")) {
    for (const auto& word : split(placeholder, '|')) {
      if (word == lowercase(word)) candidates.words.push_back(word);
    }
  }
  return candidates;
}

Strings spellings_of(const std::vector<OptionSpec>& options) {
  Strings spellings;
  for (const auto& option : options) append_new(spellings, split(option.spellings, ','));
  return spellings;
}

std::string bash_offer(const Candidates& candidates) {
  if (candidates.files) return "kind=-f";
  return candidates.folders ? "kind=-d" : "words=" + shell_quote(join(candidates.words, " "));
}

// Returns arms for bash's `case "$command $previous"`.
std::string bash_value_arms(const std::string& command, const std::vector<OptionSpec>& options) {
  std::string arms;
  for (const auto& option : options) {
    if (option.value_name.empty()) continue;
    for (const auto& spelling : split(option.spellings, ',')) {
      arms += fmt::format("    {}' {}') {} ;;\n", command, spelling,
                          bash_offer(candidates_for(option.value_name, option.choices)));
    }
  }
  return arms;
}

std::string zsh_action(const Candidates& candidates) {
  if (candidates.files) return "_files";
  if (candidates.folders) return "_files -/";
  return candidates.words.empty() ? " " : "(" + join(candidates.words, " ") + ")";
}

std::string zsh_specs(const std::vector<OptionSpec>& options) {
  std::string specs;
  for (const auto& option : options) {
    const std::string help = replace_all(replace_all(option.help, "[", "\\["), "]", "\\]");
    const bool flag = option.value_name.empty();
    const std::string value =
        flag ? ""
             : fmt::format(":{}:{}", option.value_name,
                           zsh_action(candidates_for(option.value_name, option.choices)));
    for (const auto& spelling : split(option.spellings, ',')) {
      const char* joint = flag ? "" : spelling.starts_with("--") ? "=" : "+";
      specs += " \\\n    " + shell_quote(fmt::format("{}{}{}[{}]{}", option.repeatable ? "*" : "", spelling,
                                                     joint, help, value));
    }
  }
  return specs;
}

std::string fish_offer(const Candidates& candidates) {
  if (candidates.files) return " -F";
  if (candidates.folders) return " -a '(__fish_complete_directories)'";
  return candidates.words.empty() ? "" : " -a " + fish_quote(join(candidates.words, " "));
}

std::string fish_options(const std::string& start, const std::vector<OptionSpec>& options) {
  std::string text;
  for (const auto& option : options) {
    text += start;
    for (const auto& spelling : split(option.spellings, ','))
      text += spelling.starts_with("--") ? " -l " + spelling.substr(2) : " -s " + spelling.substr(1);
    if (!option.value_name.empty()) {
      const Candidates candidates = candidates_for(option.value_name, option.choices);
      text += (candidates.files ? " -r" : " -x") + fish_offer(candidates);
    }
    text += " -d " + fish_quote(option.help) + "\n";
  }
  return text;
}

Strings public_command_names() {
  Strings names;
  for (const auto& command : public_commands()) names.push_back(command.name);
  return names;
}

}  // namespace

std::string bash_completion() {
  std::string value_arms = bash_value_arms("*", global_options());
  std::string option_arms;
  std::string operand_arms;
  for (const auto& command : public_commands()) {
    value_arms += bash_value_arms(command.name, command.options);
    option_arms +=
        fmt::format("    {}) options+=' {}' ;;\n", command.name, join(spellings_of(command.options), " "));
    operand_arms +=
        fmt::format("    {}' '*) {} ;;\n", command.name, bash_offer(candidates_for(command.operand.name)));
  }
  return fmt::format(R"sh(# shellcheck shell=bash
_clbootstrap() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
  local commands='{}' options='--help {}'
  local command='' words='' kind='' word
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    [[ -n $command || " $commands " != *" $word "* ]] || command=$word
  done
  case $command in
{}  esac
  case "$command $previous" in
{}{}    *) words=$commands ;;
  esac
  if [[ $current == -* ]]; then words=$options kind=''; fi
  if [[ -n $kind ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen "$kind" -- "$current")
  else
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  fi
}}
complete -F _clbootstrap clbootstrap
)sh",
                     join(public_command_names(), " "), join(spellings_of(global_options()), " "),
                     option_arms, value_arms, operand_arms);
}

std::string zsh_completion() {
  std::string summaries;
  std::string arms;
  for (const auto& command : public_commands()) {
    summaries += "  " + shell_quote(command.name + ":" + command.summary) + "\n";
    const OperandSpec& operand = command.operand;
    const std::string operand_spec = fmt::format("{}:{}:{}", operand.several ? "*" : "", operand.name,
                                                 zsh_action(candidates_for(operand.name)));
    arms += fmt::format("  {}) _arguments -S $common{} {} ;;\n", command.name, zsh_specs(command.options),
                        operand.name.empty() ? "" : shell_quote(operand_spec));
  }
  return fmt::format(R"sh(#compdef clbootstrap
local curcontext=$curcontext state line
local -a common subcommands
common=('--help[Print the help]'{})
subcommands=(
{})
_arguments -C $common '--version[Print the version]' ':command:->command' '*::argument:->argument' && return
[[ $state == argument ]] || {{ _describe command subcommands; return }}
case $line[1] in
{}esac
)sh",
                     zsh_specs(global_options()), summaries, arms);
}

std::string fish_completion() {
  const std::string start = "complete -c clbootstrap";
  std::string text =
      fmt::format("{0} -f\n{0} -l help -d 'Print the help'\n", start) + fish_options(start, global_options());
  const std::string no_command = "not __fish_seen_subcommand_from " + join(public_command_names(), " ");
  for (const auto& command : public_commands()) {
    text += fmt::format("{} -n {} -a {} -d {}\n", start, fish_quote(no_command), command.name,
                        fish_quote(command.summary));
    const std::string within = fmt::format("{} -n '__fish_seen_subcommand_from {}'", start, command.name);
    if (const std::string offer = fish_offer(candidates_for(command.operand.name)); !offer.empty())
      text += within + offer + "\n";
    text += fish_options(within, command.options);
  }
  return text;
}

}  // namespace clb
